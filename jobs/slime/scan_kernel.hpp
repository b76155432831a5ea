// Tries every seed of a window. A few slime cells sieve 64 seeds at a time, and the plain rule judges what is
// left. It shares no reasoning with the solver, which it checks.
#pragma once

#include "slime/search.hpp"

namespace furrow::jobs::slime {

/// One cell's test for consecutive seeds. It passes every seed that makes the cell slime, and a sixtieth of
/// the rest.
///
/// A first state draws slime when it is below 2^17 mod 10 × 2^17. The 64 sums of seed and term that differ in
/// their last six bits alone have states at fixed distances from the lowest, so its remainder decides them
/// all.
class CellSieve {
 public:
  static constexpr u32 seeds = 64;
  static constexpr int bin_bits = 6;
  using Masks = Array<u64, 1 << bin_bits>;

  /// For each bin of the lowest state's remainder, the sums that may be slime.
  static Masks masks() {
    constexpr u64 bin_width = period >> bin_bits;
    Masks masks{};
    for (int bin = 0; bin < 1 << bin_bits; ++bin) {
      for (u64 sum = 0; sum < seeds; ++sum) {
        const u64 distance = (sum ^ scramble) % seeds * multiplier;
        const u64 highest = (static_cast<u64>(bin) + 1) * bin_width + bin_error + distance;
        if (highest % period < period / 10 + bin_width + 2 * bin_error) masks[bin] |= u64{1} << sum;
      }
    }
    return masks;
  }

  CellSieve() = default;
  FURROW_INLINE CellSieve(u64 first_seed, u64 term, const u64* masks)
      : sum_(first_seed + term), shift_(static_cast<u32>(sum_ % seeds)), later_(mask_of_sums(masks)) {}

  /// A bit for each of the next 64 seeds.
  FURROW_INLINE u64 next(const u64* masks) {
    const u64 earlier = later_;
    sum_ += seeds;
    later_ = mask_of_sums(masks);
    return earlier >> shift_ | later_ << 1 << (seeds - 1 - shift_);
  }

 private:
  static constexpr u64 period = u64{10} << 17;
  /// A state times this, mod 2^64, is its remainder as a fraction. Its rounding costs less than `bin_error`.
  static constexpr u64 inverse_period = ~u64{0} / period;
  static constexpr u64 bin_error = (period >> 16) + 1;

  [[nodiscard]] FURROW_INLINE u64 mask_of_sums(const u64* masks) const {
    const u64 lowest = next_state((sum_ ^ scramble) / seeds * seeds);
    // Near the top, a state may draw again or wrap.
    constexpr u64 near_top = ((u64{first_redraw} << 17) - seeds * multiplier) >> 32;
    return lowest >> 32 >= near_top ? ~u64{0} : masks[lowest * inverse_period >> (64 - bin_bits)];
  }

  u64 sum_;
  u32 shift_;
  u64 later_;
};

struct ScanKernel {
  static constexpr int tally_words = 1;  // matches
  static constexpr u32 seeds_per_unit = 4096;
  /// They leave one seed in 40,000, so that a GPU's warp seldom waits for one of its threads.
  static constexpr int sieved_cells = 5;

  Pattern pattern;
  Area area;
  Window window;
  const u64* masks;  ///< CellSieve's.

  [[nodiscard]] FURROW_INLINE u64 units_per_position() const {
    return blocks_for(window.count, seeds_per_unit);
  }

  FURROW_INLINE void operator()(Unit unit, u64* tally, const RecordSink& records) const {
    const Position at = area.at(unit.index / units_per_position());
    const u64 skipped = unit.index % units_per_position() * seeds_per_unit;
    const u64 first_seed = window.start + skipped;
    const auto seeds = static_cast<u32>(lesser<u64>(window.count - skipped, seeds_per_unit));

    // The last slime cells, since the plain rule begins with the first.
    Array<CellSieve, sieved_cells> sieves;
    FURROW_UNROLL
    for (u32 back = 0; back < sieved_cells; ++back) {
      const u32 cell = greater(pattern.slime_cells, back + 1) - (back + 1);
      sieves[static_cast<int>(back)] = CellSieve(first_seed, pattern.term(at, cell), masks);
    }
    const u64 unsieved = pattern.slime_cells == 0 || pattern.tolerance > 0 ? ~u64{0} : 0;

    for (u32 base = 0; base < seeds; base += CellSieve::seeds) {
      u64 candidates = ~u64{0};
      FURROW_UNROLL
      for (int cell = 0; cell < sieved_cells; ++cell) candidates &= sieves[cell].next(masks);
      for (candidates |= unsieved; candidates != 0; candidates &= candidates - 1) {
        const u32 offset = base + bits_set(~candidates & (candidates - 1));
        const u64 seed = (first_seed + offset) & seed_mask;
        if (offset < seeds && pattern.fits(seed, at)) {
          ++tally[0];
          records.emit(match_record(seed, at));
        }
      }
    }
  }
};

}  // namespace furrow::jobs::slime
