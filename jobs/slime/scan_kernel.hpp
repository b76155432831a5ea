// Tries every seed of a window. Two cells, tested without branches, reject 99 seeds in 100; the plain rule
// judges the rest.
#pragma once

#include "furrow/kernel.hpp"
#include "slime/rule.hpp"

namespace furrow::jobs::slime {

/// One cell's test for a run of seeds, in 32-bit arithmetic. It passes every seed that makes the cell slime.
class CellFilter {
 public:
  FURROW_INLINE CellFilter(u64 first_seed, u64 term)
      : low_(static_cast<u32>(first_seed + term)),
        constant_((((first_seed + term) ^ scramble) >> 32 << 32) * shifted_multiplier + (increment << 16)) {}

  /// Whether the upper half of seed + term stays the same for this many seeds, as may_be_slime assumes.
  [[nodiscard]] FURROW_INLINE bool holds_for(u32 seeds) const { return low_ + seeds > low_; }

  [[nodiscard]] FURROW_INLINE u32 may_be_slime(u32 offset) const {
    const u32 low = (low_ + offset) ^ static_cast<u32>(scramble);
    const u32 top = static_cast<u32>((u64{low} * static_cast<u32>(shifted_multiplier) + constant_) >> 32) +
                    low * static_cast<u32>(shifted_multiplier >> 32);
    // `top` is twice the drawn number and one more bit. A multiple of 20, times the inverse of 5 and rotated
    // by two bits, is its quotient; anything else comes out larger.
    constexpr u32 inverse_of_5 = 0xCCCCCCCD;
    const u32 fifth = (top & ~1U) * inverse_of_5;
    return static_cast<u32>((fifth >> 2 | fifth << 30) <= ~0U / 20) |
           static_cast<u32>(top >= 2 * first_redraw);
  }

 private:
  // With the state 16 bits higher, 64-bit overflow does the reduction mod 2^48.
  static constexpr u64 shifted_multiplier = multiplier << 16;

  u32 low_;
  u64 constant_;
};

struct ScanKernel {
  static constexpr int tally_words = 1;  // matches
  static constexpr u32 seeds_per_unit = 4096;
  static constexpr u32 batch = 32;

  u64 start;
  u64 count;
  const u64* terms;
  u32 cells;

  [[nodiscard]] FURROW_INLINE bool matches(u64 seed) const {
    // From the last cell, since the first two have just passed the filter.
    for (u32 cell = cells; cell-- > 0;) {
      if (!is_slime(seed, terms[cell])) return false;
    }
    return true;
  }

  FURROW_INLINE void operator()(Unit unit, u64* tally, const RecordSink& records) const {
    const u64 first_seed = start + unit.index * seeds_per_unit;
    const auto seeds = static_cast<u32>(lesser<u64>(count - unit.index * seeds_per_unit, seeds_per_unit));
    const CellFilter first(first_seed, terms[0]);
    const CellFilter second(first_seed, terms[lesser(1U, cells - 1)]);
    const u32 unfiltered = first.holds_for(seeds) && second.holds_for(seeds) ? 0 : ~0U;

    for (u32 base = 0; base < seeds; base += batch) {
      u32 candidates = unfiltered;
      for (u32 bit = 0; bit < batch; ++bit) {
        candidates |= (first.may_be_slime(base + bit) & second.may_be_slime(base + bit)) << bit;
      }
      for (; candidates != 0; candidates &= candidates - 1) {
        const u32 offset = base + lowest_bit(candidates);
        const u64 seed = (first_seed + offset) & seed_mask;
        if (offset < seeds && matches(seed)) {
          ++tally[0];
          records.emit({seed});
        }
      }
    }
  }
};

}  // namespace furrow::jobs::slime
