// Tries every seed of a window. Two slime cells, tested without branches, reject 99 seeds in 100; the plain
// rule judges the rest.
#pragma once

#include "slime/search.hpp"

namespace furrow::jobs::slime {

/// One cell's test for a run of seeds, in 32-bit arithmetic. It passes every seed that makes the cell slime.
class CellFilter {
 public:
  FURROW_INLINE CellFilter(u64 first_seed, u64 term)
      : low_(static_cast<u32>(first_seed + term)),
        constant_((((first_seed + term) ^ scramble) >> 32 << 32) * TopBits::shifted_multiplier +
                  TopBits::shifted_increment) {}

  /// Whether the upper half of seed + term stays the same for this many seeds, as may_be_slime assumes.
  [[nodiscard]] FURROW_INLINE bool holds_for(u32 seeds) const { return low_ + seeds > low_; }

  [[nodiscard]] FURROW_INLINE u32 may_be_slime(u32 offset) const {
    const u32 low = (low_ + offset) ^ static_cast<u32>(scramble);
    const TopBits top{
        static_cast<u32>((u64{low} * static_cast<u32>(TopBits::shifted_multiplier) + constant_) >> 32) +
        low * static_cast<u32>(TopBits::shifted_multiplier >> 32)};
    return top.draws_slime() | top.draws_again();
  }

 private:
  u32 low_;
  u64 constant_;
};

struct ScanKernel {
  static constexpr int tally_words = 1;  // matches
  static constexpr u32 seeds_per_unit = 4096;
  static constexpr u32 batch = 32;

  Pattern pattern;
  Area area;
  Window window;

  [[nodiscard]] FURROW_INLINE u64 units_per_position() const {
    return blocks_for(window.count, seeds_per_unit);
  }

  FURROW_INLINE void operator()(Unit unit, u64* tally, const RecordSink& records) const {
    const Position at = area.at(unit.index / units_per_position());
    const u64 skipped = unit.index % units_per_position() * seeds_per_unit;
    const u64 first_seed = window.start + skipped;
    const auto seeds = static_cast<u32>(lesser<u64>(window.count - skipped, seeds_per_unit));

    // The last slime cells, since the plain rule begins with the first.
    const u32 last = greater(pattern.slime_cells, 1U) - 1;
    const CellFilter first(first_seed, pattern.term(at, last));
    const CellFilter second(first_seed, pattern.term(at, greater(last, 1U) - 1));
    const bool filters = pattern.slime_cells > 0 && pattern.tolerance == 0 && first.holds_for(seeds) &&
                         second.holds_for(seeds);

    for (u32 base = 0; base < seeds; base += batch) {
      u32 candidates = filters ? 0 : ~0U;
      for (u32 bit = 0; bit < batch; ++bit) {
        candidates |= (first.may_be_slime(base + bit) & second.may_be_slime(base + bit)) << bit;
      }
      for (; candidates != 0; candidates &= candidates - 1) {
        const u32 offset = base + lowest_bit(candidates);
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
