// Finds every seed that shows a pattern, by lifting its low, middle and top bits in turn.
//
// The three steps count as if Java never drew again. The few seeds for which it does are then tried one by
// one, and the count is mended.
#pragma once

#include "slime/middle_filter.hpp"

namespace furrow::jobs::slime {

struct SolveKernel {
  static constexpr int tally_words = 1;  // matches
  static constexpr bool by_warp = true;
  static constexpr u32 most_unit_lows = 8192;

  Pattern pattern;
  Area area;
  Window window;
  u32 unit_low_bits;  ///< A unit is a position and 2^unit_low_bits low values.

  /// Bit s of entry e: whether some seed with seed + term = 32 e + s (mod 2^18) makes a cell slime.
  const u64* may_be_slime;
  /// For five bits of a cell's sum and a bin of its gap to the first cell: the middles where the gap may be
  /// within an arc.
  const u32* near;
  /// For each step, how many before it belong to the tops that the window holds for every low and middle.
  const u32* in_window_before;

  [[nodiscard]] u64 units_per_position() const { return lows >> unit_low_bits; }

  FURROW_INLINE void operator()(Unit unit, u64* tally, const RecordSink& records) const {
    const Solver solver{*this, area.at(unit.index >> (low_bits - unit_low_bits)), tally[0], records};
    solver.search_lows(static_cast<u32>(unit.index << unit_low_bits) % lows);
  }

  struct Solver {
    const SolveKernel& job;
    Position at;
    u64& matches;
    const RecordSink& records;

    /// Step 1. The bitmaps of the first cells leave about one low value in 800; the rest is done for each of
    /// those.
    FURROW_INLINE void search_lows(u32 first_low) const {
      constexpr int words = most_unit_lows / 32 / Warp::size;
      const u32 count = 1U << job.unit_low_bits;
      const u32 sieved =
          job.pattern.tolerance == 0 && count == most_unit_lows ? lesser(job.pattern.slime_cells, 14U) : 0;
      const auto place = [](int word) { return Warp::member() + Warp::size * static_cast<u32>(word); };

      Array<u32, words> alive;
      for (int word = 0; word < words; ++word) alive[word] = ~0U;
      for (u32 cell = 0; cell < sieved; ++cell) {
        const auto sum = static_cast<u32>((first_low + job.pattern.term(at, cell)) % lows);
        const u64* bits = job.may_be_slime + sum / 32 + Warp::member();
        for (int word = 0; word < words; ++word)
          alive[word] &= static_cast<u32>(bits[word * static_cast<int>(Warp::size)] >> sum % 32);
      }

      // Each member takes its own survivors in turn. Without a sieve, the members take every low value in
      // turn.
      int word = 0;
      u32 bits = alive[0];
      for (u32 turn = Warp::member();; turn += Warp::size) {
        u32 low = turn;
        if (sieved > 0) {
          while (bits == 0 && word + 1 < words) bits = alive[++word];
          low = bits == 0 ? count : 32 * place(word) + lowest_bit(bits);
          bits &= bits - 1;
        }
        if (!Warp::any(low < count)) return;
        const bool lifts = low < count && judge_low(first_low + low, sieved);
        Warp::share(lifts, first_low + low, [&](u32 shared) FURROW_INLINE_LAMBDA { search_middles(shared); });
      }
    }

    [[nodiscard]] FURROW_INLINE bool is_odd(u32 low, u32 cell) const {
      return !is_even(first_state(low, job.pattern.term(at, cell)));
    }

    /// Mends the count for this low value's re-draws, and says whether it can match without one.
    [[nodiscard]] FURROW_INLINE bool judge_low(u32 low, u32 sieved) const {
      const Pattern& pattern = job.pattern;
      u32 wrong = 0;
      for (u32 cell = sieved; cell < pattern.slime_cells; ++cell) {
        const auto sum = static_cast<u32>((low + pattern.term(at, cell)) % lows);
        if ((job.may_be_slime[sum / 32] >> sum % 32 & 1) == 0 && ++wrong > pattern.tolerance) return false;
      }
      // With too many odd cells, a match needs a re-draw in one of the first of them.
      u32 odd = 0;
      u32 cells = 0;
      for (; cells < pattern.slime_cells && odd <= pattern.tolerance; ++cells)
        odd += is_odd(low, cells) ? 1 : 0;
      if (odd <= pattern.tolerance) return true;
      for (u32 cell = 0; cell < cells; ++cell) {
        if (is_odd(low, cell)) mend_redraws(low, cell, true);
      }
      return false;
    }

    /// A seed that draws again in several of the cells that are tried belongs to the first.
    FURROW_INLINE void mend_redraws(u32 low, u32 cell, bool odd_cells_only) const {
      const Pattern& pattern = job.pattern;
      const u64 term = pattern.term(at, cell);
      for (u32 which = 0; which < redraws_per_low; ++which) {
        const u64 seed =
            ((previous_state(redraw_state(first_state(low, term), which)) ^ scramble) - term) & seed_mask;
        if (!job.window.contains(seed)) continue;
        const bool fits = pattern.fits(seed, at);
        const bool counted = !odd_cells_only && pattern.fits_by(seed, at, [](u64 state) FURROW_INLINE_LAMBDA {
          return drawn_from(state) % 10 == 0;
        });
        bool mends = fits != counted;
        for (u32 earlier = 0; earlier < cell && mends; ++earlier) {
          const u64 state = first_state(seed, pattern.term(at, earlier));
          mends = drawn_from(state) < first_redraw || (odd_cells_only && is_even(state));
        }
        if (!mends) continue;
        matches += fits ? 1 : ~u64{0};
        if (fits) records.emit(match_record(seed, at));
      }
    }

    /// Step 2, by the whole warp.
    FURROW_INLINE void search_middles(u32 low) const {
      const Pattern& pattern = job.pattern;
      const Window& window = job.window;
      for (u32 cell = Warp::member(); cell < pattern.size; cell += Warp::size) mend_redraws(low, cell, false);

      u32 odd = 0;
      for (u32 cell = 0; cell < pattern.slime_cells && pattern.tolerance > 0; ++cell)
        odd += is_odd(low, cell) ? 1 : 0;
      constexpr u64 below_tops = u64{1} << top_shift;
      // The filter's cost is that of some 1000 middles, and that of the many which few cells let through.
      const u32 even = pattern.slime_cells - odd;
      const bool repays = window.count >= (even < 6 ? below_tops / 4 : u64{1024} * lows);
      if (odd < pattern.tolerance || even < 2 || !repays) {
        const u64 end = lesser(window.count, below_tops);
        for (u64 offset = (low - window.start) % lows + u64{Warp::member()} * lows; offset < end;
             offset += u64{Warp::size} * lows) {
          search_tops(offset);
        }
        return;
      }
      const MiddleFilter filter(pattern, at, low);
      for (u32 word = Warp::member(); word < middles / 32; word += Warp::size) {
        for (u32 mask = filter.candidates(word, job.near); mask != 0; mask &= mask - 1) {
          const u64 offset =
              (low + u64{filter.middle(word, lowest_bit(mask))} * lows - window.start) % below_tops;
          if (offset < window.count) search_tops(offset);
        }
      }
    }

    /// Step 3, for the seed `offset` into the window and those 2^35 apart. It turns the circle from one
    /// crossing to the next.
    FURROW_INLINE void search_tops(u64 offset) const {
      const Pattern& pattern = job.pattern;
      const u64 first_seed = job.window.start + offset;
      for (u32 step = 0; step < tops;) {
        u32 wrong = 0;
        u32 until_mended = tops;
        u32 until_changed = tops - step;
        for (u32 cell = 0; cell < pattern.size && wrong <= pattern.tolerance; ++cell) {
          const u64 state = first_state(first_seed, pattern.term(at, cell));
          const u32 point = point_of(state) + (step << step_shift);
          const u32 steps = is_even(state) ? steps_to_cross(point) : tops;
          until_changed = lesser(until_changed, steps);
          if ((is_even(state) && point < arc) == (cell < pattern.slime_cells)) continue;
          ++wrong;
          until_mended = lesser(until_mended, steps);
        }
        if (wrong <= pattern.tolerance) take(offset, step, step + until_changed);
        step += wrong <= pattern.tolerance ? until_changed : until_mended;
      }
    }

    /// Counts the seeds of the steps from `begin` to `end`, and lists those that may be kept.
    FURROW_INLINE void take(u64 offset, u32 begin, u32 end) const {
      const u64 first_seed = job.window.start + offset;
      const auto always = static_cast<u32>(job.window.count >> top_shift);
      const auto in_window = static_cast<u32>(((job.window.count - offset - 1) >> top_shift) + 1);
      const auto is_taken = [&](u32 top) {
        return top < in_window && top * steps_per_top % tops - begin < end - begin;
      };
      matches += job.in_window_before[end] - job.in_window_before[begin] + (is_taken(always) ? 1 : 0);

      // They are found by the shortest of three walks: the steps, the window's tops, or the tops up to the
      // cutoff.
      const auto to_cutoff = static_cast<u32>(lesser<u64>((records.cutoff[0] >> top_shift) + 1, tops));
      const u32 walk = lesser(end - begin, lesser(in_window, to_cutoff));
      const bool by_steps = walk == end - begin;
      const u32 first = by_steps ? begin * tops_per_step
                                 : (walk == in_window ? 0 : 0U - static_cast<u32>(first_seed >> top_shift));
      for (u32 turn = 0; turn < walk; ++turn) {
        const u32 top = (first + turn * (by_steps ? tops_per_step : 1)) % tops;
        const u64 seed = (first_seed + (u64{top} << top_shift)) & seed_mask;
        if (!is_taken(top) || seed > records.cutoff[0]) continue;
        if (records.has_overflowed()) return;
        if (job.pattern.fits(seed, at)) records.emit(match_record(seed, at));
      }
    }
  };
};

}  // namespace furrow::jobs::slime
