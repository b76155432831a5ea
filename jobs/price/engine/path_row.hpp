// A row of the book, as the engine reads it.
#pragma once

#include "furrow/fixed_sum.hpp"
#include "price/kinds.hpp"

namespace furrow::jobs::price {

/// Later samples take shorter steps, so that the bias falls as fast as the sampling error. A sample's level
/// depends on its number alone.
struct Levels {
  std::uint8_t first_bits = 0;  ///< Level 0 has 2 to this power of samples.
  std::uint8_t more_bits =
      0;  ///< Each level multiplies those so far by 2 to this power. 0: the steps were named.
  std::uint8_t last = 0;
  std::uint8_t first_checked = 0;  ///< Below it, the coarse grid is the same as the price's.

  [[nodiscard]] FURROW_INLINE u32 of(u64 sample) const {
    u32 level = 0;
    for (sample >>= first_bits; sample != 0 && level < last; sample >>= more_bits) ++level;
    return level;
  }
};

/// How a row's samples make units. A tally takes 2^31 terms, so units past the first 2^30 are longer.
struct Units {
  static constexpr u64 first_units = FixedSum::max_terms / 2;
  static constexpr u64 longer = 32;

  u32 first_samples;  ///< In each of the first: a whole number of batches.

  [[nodiscard]] FURROW_INLINE u64 samples_before(u64 unit) const {
    return first_samples * (unit <= first_units ? unit : first_units + (unit - first_units) * longer);
  }
  /// Without a last one that is short.
  [[nodiscard]] u64 full_for(u64 samples) const { return count_for(samples + 1) - 1; }
  [[nodiscard]] u64 count_for(u64 samples) const {
    const u64 units = blocks_for(samples, first_samples);
    return units <= first_units ? units : first_units + blocks_for(units - first_units, longer);
  }
};

struct PathRow {
  /// A fine check costs more, so only one unit in so many has one.
  static constexpr u64 units_per_fine_check = 4;

  u64 key;
  Inputs inputs;
  AnyModel model;
  AnyPayoff payoff;
  // These are taken from each path's payoff and control before its weight, which keeps digits and lowers
  // noise.
  double pivot;
  double control_mean;

  double tilt;        ///< 0: none.
  double later_tilt;  ///< For a path that has passed its payoff's waypoint.
  double rarity;      ///< The logarithm that weights start from, so that those of paying paths are near 1.

  double bound;  ///< Of a unit's sums.
  FixedSum sum;
  FixedSum sum_of_squares;
  u32 first_span;
  u32 spans;
  Units units;
  Levels levels;
  Grid::Use check;  ///< Grid::price: it has no bias to check.
  bool watches_steps;
  bool has_control;

  [[nodiscard]] FURROW_INLINE Grid grid(u32 level, Grid::Use use) const {
    return {levels.more_bits == 0 ? 0 : static_cast<double>(1U << level), use, watches_steps};
  }
};

}  // namespace furrow::jobs::price
