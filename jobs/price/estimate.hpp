// From a row's tally to its price, its Greeks and their errors.
#pragma once

#include <vector>

#include "price/method.hpp"
#include "price/products/product.hpp"

namespace furrow::jobs::price {

/// NaN: there is no such figure.
struct Measured {
  double value = NAN;
  double std_error = NAN;

  [[nodiscard]] Measured times(double factor) const {
    return {value * factor + 0.0, std_error * std::fabs(factor)};
  }
  /// For figures from the same paths, whose errors may not cancel.
  [[nodiscard]] Measured plus(const Measured& other) const {
    return {value + other.value, std_error + other.std_error};
  }
};

struct Estimate {
  Measured price;
  bool few_paid = false;
  bool misses_target = false;
  bool heavy_tail = false;
  bool is_lower_bound = false;  ///< Whether the error leaves out what a better exercise policy would add.
};

/// Per unit of spot, of vol, of yield, of a year and of rate.
struct Greeks {
  struct OfAsset {
    Measured delta{};
    Measured gamma{};
    Measured vega{};
    Measured dividend{};  ///< By its whole curve. It may be left to a pass.
  };

  std::vector<OfAsset> assets{};
  Measured theta{};
  Measured rho{};
  std::vector<Measured> correlations{};  ///< As Setting has them. Empty: they are left to passes.
};

/// What a row's sums mean, and what their spread cannot show. Sizes are in the units of the sums.
struct Reading {
  using EachSeries = Array<double, all_series>;

  FixedSum sum;
  FixedSum sum_of_squares;
  /// A figure is its part of `sure`, plus the mean of its series times this.
  EachSeries factors;
  Sure sure;

  /// About what one path adds, where it does.
  EachSeries path_sizes;
  /// What a path gains or loses at a jump in the payoff, and the most chance that it has of meeting that.
  EachSeries jumps{};
  double jump_chance = 0;
  double resolution = 0;   ///< Of the price of a path that pays.
  double bias = 0;         ///< Relative.
  double vast = HUGE_VAL;  ///< Paths with a Greek of this size are at a kink.
  /// The two normals of a pair cannot both be small, which makes their covariance this times -mean².
  double pair_repulsion = 0;
  double tail_deviation = 0;
  double control_tail_deviation = 0;
  double unseen = 0;  ///< The most that a payoff too rare to draw is worth, in money.

  double bias_per_gap = 0;  ///< 0: the row has no check.
  bool has_fine_check = false;
  bool has_control = false;
  bool is_certain = false;
  bool is_one_signed = true;  ///< Whether the price's series is, so that its moments say how many paths paid.
};

/// A variance is a difference of sums of squares, and is known to about this share of them.
inline constexpr double variance_resolution = 4e-15;
/// Fewer equal events than this do not support an error bar.
inline constexpr double enough_paths = 15;
/// What no path has met may still come twice in as many more.
inline constexpr double unmet_paths = 2;

/// Of the steps, from the gap between a figure and its check's, and the variance of that gap. Noise is part
/// of the gap. A fine check's may also hide a bias that is larger than the sampling error.
inline double squared_bias(double gap, double noise, double bias_per_gap, bool is_fine_check) {
  return bias_per_gap * bias_per_gap * greater(0.0, gap * gap + (is_fine_check ? noise : -noise));
}

/// Whether it has two samples or more, and for Sobol two replicates.
bool supports_estimate(const Method& method, const u64* tally);

Estimate estimate_of(const Terms& terms, const Method& method, const Reading& reading, const u64* tally);
/// For a method with Greeks. One that does not exist is NaN.
std::vector<Measured> greeks_of(const Terms& terms, const Method& method, const Reading& reading,
                                const u64* tally);

}  // namespace furrow::jobs::price
