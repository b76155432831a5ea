// Searches the 2^30 seeds of a pair for farms.
#pragma once

#include "slime/lean_filter.hpp"

namespace furrow::jobs::slime {

/// A unit is a pair. A family of middles must lean, and then have enough points in some window of the circle.
/// So must a middle of it. Each top that turns the arc into that window is tried, at last by the plain rule.
struct PairKernel {
  enum Word { matches, searched, even_chunks, leaning_families, tally_words };
  static constexpr bool by_warp = true;

  Area area;
  u32 least;
  const Pair* pairs;
  const u32* least_squares;  ///< For the filter, by the number of even chunks.
  const Cell* cells;

  FURROW_INLINE void operator()(Unit unit, u64* tally, const RecordSink& records) const {
    const Pair pair = pairs[unit.index];
    if (Warp::member() == 0) {
      ++tally[searched];
      tally[even_chunks] += pair.even_chunks();
    }
    with_scratch<Points>([&](Points& points) FURROW_INLINE_LAMBDA {
      points.find(pair, area.at(pair.centre()), cells);
      Leaning leaning;
      leaning.find(points, pair.even_chunks(), least_squares[pair.even_chunks()]);
      look_into(leaning, points, pair, tally, records);
    });
  }

 private:
  /// Window w starts with bin w of the circle's 32, and holds every arc that starts in that bin.
  static constexpr u32 bin_shift = 27;
  static constexpr u32 middle_bins = 8;
  static constexpr u32 family_bins = 9;
  static_assert(arc + 2 * point_error <= (middle_bins - 1) << bin_shift);
  static_assert(arc + 2 * point_error + family_spread <= (family_bins - 1) << bin_shift);

  /// A member looks at this many families or middles at once: a CPU in its vectors.
  static constexpr int lanes = on_gpu ? 1 : 16;
  /// An item is a middle, or this plus a family.
  static constexpr u32 family_mark = middles;
  using Items = Array<u32, lanes>;

  FURROW_INLINE void look_into(Leaning& leaning, const Points& points, Pair pair, u64* tally,
                               const RecordSink& records) const {
    // Families are taken only when no middle waits.
    Array<u32, lanes * family_size> waiting;
    int waiting_count = 0;
    while (Warp::any(waiting_count > 0 || !leaning.empty())) {
      Items items{};
      int taken = 0;
      FURROW_UNROLL_ON_GPU
      for (int lane = 0; lane < lanes; ++lane) {
        if (waiting_count == 0 && leaning.empty()) break;
        tally[leaning_families] += waiting_count == 0 ? 1 : 0;
        items[lane] = waiting_count > 0 ? waiting[--waiting_count] : family_mark + leaning.take();
        ++taken;
      }
      const Items full = full_windows(points, pair.even_chunks(), items);
      FURROW_UNROLL_ON_GPU
      for (int lane = 0; lane < lanes; ++lane) {
        const u32 middle = items[lane] % middles;
        u32 windows = lane < taken ? full[lane] : 0;
        if (windows != 0 && items[lane] >= family_mark) {
          for (u32 high = 0; high < family_size; ++high) waiting[waiting_count++] = middle + high * families;
          windows = 0;
        }
        for (; Warp::any(windows != 0); windows &= windows - 1) {
          Warp::share(windows != 0, lowest_bit(windows) * middles + middle,
                      [&](u32 both) FURROW_INLINE_LAMBDA {
                        try_tops(points, pair, both % middles, both / middles, tally, records);
                      });
        }
      }
    }
  }

  /// For each item, a bit for each window that has enough points.
  [[nodiscard]] FURROW_INLINE Items full_windows(const Points& points, u32 count, const Items& items) const {
    ManyBitCounts<lanes> counts;
    u32 index = 0;
    const auto add_by = [&](auto level) FURROW_INLINE_LAMBDA {
      constexpr int bits = decltype(level)::value;
      for (; index + (1 << bits) <= count; index += 1 << bits) {
        const u32* words = points.words.items + index;
        counts.change([&](BitCounts<u32>& own, int lane) FURROW_INLINE_LAMBDA {
          const bool is_family = items[lane] >= family_mark;
          const u32 mask = is_family ? family_scramble : middle_scramble;
          const u32 with_last_bin = is_family ? ~(~0U >> family_bins) : ~(~0U >> middle_bins);
          own.add<bits, 0>([&](auto number) FURROW_INLINE_LAMBDA {
            const u32 place = place_of(words[decltype(number)::value] + items[lane] % middles, mask);
            return rotated(with_last_bin, ~place >> bin_shift);
          });
        });
      }
    };
    add_by(std::integral_constant<int, 4>());
    add_by(std::integral_constant<int, 2>());
    add_by(std::integral_constant<int, 0>());
    Items full;
    FURROW_UNROLL_ON_GPU
    for (int lane = 0; lane < lanes; ++lane) full[lane] = counts.at(lane).at_least(least);
    return full;
  }

  /// All the members call it together, and share the tops whose arcs start in the bin.
  FURROW_INLINE void try_tops(const Points& points, Pair pair, u32 middle, u32 bin, u64* tally,
                              const RecordSink& records) const {
    constexpr u32 step = 1U << step_shift;
    constexpr int own_steps = (1 << (bin_shift - step_shift)) / Warp::size;
    // Where top 0's arc starts, with room for the points' error. Each step moves it back.
    const u32 origin = 0U - middle * middle_stride - point_error;
    const u32 first_start = (bin << bin_shift) + origin % step + Warp::member() * step;
    Array<u32, own_steps> inside{};
    for (u32 index = 0; index < pair.even_chunks(); ++index) {
      const u32 along = place_of(points.word(index) + middle, middle_scramble) - first_start;
      FURROW_UNROLL_ON_GPU
      for (int own = 0; own < own_steps; ++own)
        inside[own] += along - static_cast<u32>(own) * Warp::size * step < arc + 2 * point_error ? 1 : 0;
    }
    for (int own = 0; own < own_steps; ++own) {
      if (inside[own] < least) continue;
      const u32 steps = (origin - first_start - static_cast<u32>(own) * Warp::size * step) >> step_shift;
      const u64 seed = u64{steps * tops_per_step % tops} << top_shift | u64{middle} << low_bits | pair.low();
      const Position centre = area.at(pair.centre());
      const u32 count = slime_chunks_around(seed, centre);
      if (count < least) continue;
      ++tally[matches];
      records.emit(FarmRecords{}.record_of({seed, centre, count}));
    }
  }
};

}  // namespace furrow::jobs::slime
