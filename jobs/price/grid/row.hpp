// A case as the grid's kernel reads it, and what the kernel gives back.
//
// The kernel knows only puts, in units of the spot, which pay `cash` - `assets` × e^y. For a put, y is the
// logarithm of the price's growth. A call is valued in shares, where it is a put on the price's inverse. So
// all values are bounded, however wide the grid is.
#pragma once

#include "price/estimate.hpp"

namespace furrow::jobs::price::grid {

/// A time with constant figures, each for a year, and no dividend within.
struct Leg {
  double end;
  double drop;      ///< The cash dividend at its start.
  double discount;  ///< The rate in the kernel's money.
  double growth;    ///< Of the mean of e^y.
  double variance;
  /// Of the grid that the leg begins: y at its middle node, and the distance to its ends. A reach of 0 keeps
  /// the grid of the leg before.
  float middle = 0;
  float reach = 0;

  /// That of the nodes, which follow the mean of y.
  [[nodiscard]] FURROW_INLINE double drift() const { return growth - variance / 2; }
};

/// The first three come from bumps. Delta is times the spot, and gamma times its square.
enum Figure : int {
  price_figure,
  vega_figure,
  rho_figure,
  yield_figure,
  delta_figure,
  gamma_figure,
  theta_figure
};
inline constexpr int most_bumps = 3;
inline constexpr int all_figures = theta_figure + 1;

/// A bump of a rate or a dividend is this much smaller than one of the vol, since an exercise premium bends
/// within the size of the rate itself.
inline constexpr double rate_bump_share = 1.0 / 512;

struct GridRow {
  double strike;  ///< Over the spot before any dividend of today, which is the unit of a drop too.
  /// Its legs, and then for each bump as many changes to them: those that the bump makes at level 0.
  u64 first_leg;
  u32 legs;
  std::uint16_t exercises;  ///< As in Terms.
  bool is_call;
  std::uint8_t figures;                 ///< It has the first so many.
  Array<float, most_bumps> bump_sizes;  ///< At level 0. Each level halves them. 0: there is no such bump.

  [[nodiscard]] FURROW_INLINE bool is_american() const { return exercises == Terms::american; }
};

/// Each level has twice the nodes of the one before. A stage is one unit, which compares three levels.
inline constexpr int fewest_nodes = 32;
inline constexpr int compared_levels = 3;
inline constexpr int stages = 6;
inline constexpr int most_nodes = fewest_nodes << (stages + compared_levels - 2);

/// What a dividend of today leaves of the spot, if it would leave less.
inline constexpr double least_spot = 1e-9;

/// A grid's half width at level 0, in deviations of y.
inline constexpr double least_reach = 4.25;

/// Finer grids are wider too, so that their differences show what the ends cost.
FURROW_INLINE double widening(int level) { return 1 + 0.04 * level; }

/// A tally has a word for each figure of each stage, and no word that is filled is 0. It holds the top 48
/// bits of the value, and the top 16 of its error as a float, rounded up.
inline constexpr int error_bits = 16;
inline constexpr u64 error_mask = (u64{1} << error_bits) - 1;

FURROW_INLINE u64 packed(double value, double error) {
  constexpr double cut_off = 0x1p-36;
  const auto whole_error = static_cast<float>(lesser(fma(::fabs(value), cut_off, error), 1e38));
  return (bits_as<u64>(value) & ~error_mask) | ((bits_as<u32>(whole_error) >> error_bits) + 1);
}

inline Measured unpacked(u64 word) {
  const double error = bits_as<float>(static_cast<u32>(word << error_bits));
  // An error of 0 was rounded up too.
  return {bits_as<double>(word & ~error_mask), (word & error_mask) == 1 ? 0 : error};
}

}  // namespace furrow::jobs::price::grid
