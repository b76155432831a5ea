// What one solve on a grid is given, and what it finds.
//
// A grid has columns of the price over its forward, and lines of the variance, and it holds values that are
// discounted to today. So the rates and the yields are not in the equation, but only in what exercise pays.
#pragma once

#include "price/models/heston.hpp"

namespace furrow::jobs::price::implicit {

/// A row's grids differ in their fineness, which multiplies the cells of each axis and the steps.
inline constexpr u32 most_levels = 13;

/// 2, 3, 4, 6, 8 and so on: it doubles in two levels.
FURROW_INLINE constexpr int fineness_of(u32 level) { return (level % 2 == 0 ? 2 : 3) << (level / 2); }

FURROW_INLINE double hyperbolic_sine(double x) { return (exp(x) - exp(-x)) / 2; }

/// The axes and the steps at a fineness of 1.
struct Mesh {
  /// The columns spread faster than by one sinh, since far ones need only be there.
  static constexpr double bend = 3;
  /// The lines of high variance are too far apart to follow more.
  static constexpr double most_slant = 3;
  /// Between dates that are closer than this many steps, not every level has more steps.
  static constexpr double least_whole_steps = 0.25;

  int cells_below;  ///< The spot's column.
  int cells_above;
  double column_width;  ///< Within about this of the spot, the columns are even in the logarithm.
  double column_pace;
  int variance_cells;  ///< 0: the variance never moves, so there is one line.
  double line_width;   ///< Up to about this vol, the lines are even in the vol.
  double line_pace;
  double steps_per_root_year;
  double haste;  ///< By this share, the steps near today are shorter.
  double usual_vol;
  double first_lean;  ///< The slope of `slant` at a variance of 0.

  [[nodiscard]] FURROW_INLINE int columns(int fineness) const {
    return (cells_below + cells_above) * fineness + 1;
  }
  [[nodiscard]] FURROW_INLINE int lines(int fineness) const { return variance_cells * fineness + 1; }

  /// For a time over which the root of the time to the next kink grows by `root_years`.
  [[nodiscard]] FURROW_INLINE int steps_over(double root_years, int fineness, bool is_between_dates) const {
    const double steps = steps_per_root_year * root_years;
    if (is_between_dates && steps < least_whole_steps) return static_cast<int>(steps * fineness) + 1;
    return (static_cast<int>(steps) + 1) * fineness;
  }

  /// The logarithm of the price over its forward.
  [[nodiscard]] FURROW_INLINE double moneyness(int column, int fineness) const {
    const double way = column_pace * (column - cells_below * fineness) / fineness;
    return column_width * hyperbolic_sine(bend * hyperbolic_sine(way / bend));
  }
  /// How far the columns have leant at this variance, in the logarithm of the price.
  [[nodiscard]] FURROW_INLINE double slant(double variance) const {
    return first_lean * variance / fading(variance);
  }
  /// Its derivative.
  [[nodiscard]] FURROW_INLINE double lean(double variance) const {
    return first_lean / (fading(variance) * fading(variance));
  }
  [[nodiscard]] FURROW_INLINE double fading(double variance) const {
    return 1 + ::fabs(first_lean) * variance / most_slant;
  }

  [[nodiscard]] FURROW_INLINE double vol(int line, int fineness) const {
    return line_width * hyperbolic_sine(line_pace * line / fineness);
  }
};

/// A time in which the rate and the carry are constant, and no dividend is paid.
struct Period {
  double start;
  double end;
  double discount;  ///< At its start.
  double rate;
  double forward;  ///< At its start.
  double carry;
  double next_forward;  ///< After any dividend at its end.
  double cash;          ///< That dividend.

  [[nodiscard]] FURROW_INLINE double discount_at(double time) const {
    return discount * exp(-rate * (time - start));
  }
  [[nodiscard]] FURROW_INLINE double forward_at(double time) const {
    return forward * exp(carry * (time - start));
  }
};

/// The time for which a row of a table of local vols holds.
struct Band {
  double start;
  double least_moneyness;
  double columns_per_unit;
  u64 first_vol;  ///< In the table.
};

/// Where the prices at which an option is exercised in a step may end.
enum class Edges : u32 {
  none,   ///< It is a Bermudan.
  upper,  ///< They reach down to 0.
  lower,  ///< They have no top.
  both,
};

/// A row, perhaps with one figure bumped.
struct Problem {
  Mesh mesh;
  double sign;
  double strike;
  u32 exercises;  ///< As Terms has them.
  Edges edges;
  u32 periods;
  u64 first_period;

  Heston heston;
  double first_variance;  ///< 1 under local vols.
  double fx_covariance;

  u32 bands;  ///< Up to maturity. 0: it has no local vols.
  u64 first_band;
  u64 table;  ///< Where that starts among all the vols.

  [[nodiscard]] FURROW_INLINE bool is_american() const { return exercises == Terms::american; }
};

/// At the spot, today. Slopes are times the spot, and curvatures times its square.
struct Finding {
  double value;
  double slope;
  double curvature;
  double theta;
  /// In cells, to the nearest boundary of exercise that can leave an error at the spot. 0: there is none.
  double boundary_distance;
  double boundary_curvature;  ///< The largest up to there.
  double steps;               ///< Never 0, so it shows that the solve is done.
};

/// In a tally, which has one for each problem at each level, as bits.
inline constexpr u32 finding_words = sizeof(Finding) / sizeof(u64);

}  // namespace furrow::jobs::price::implicit
