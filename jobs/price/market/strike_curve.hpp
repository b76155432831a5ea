// The total variance from one maturity's lowest strike to its highest.
#pragma once

#include <span>

#include "price/market/spline.hpp"

namespace furrow::jobs::price {

/// A natural spline in the strike's logarithm. Through two strikes that are far closer than their neighbours
/// it would magnify their rounding, so it skips one, and a bump that ends at the next strikes makes up the
/// rest.
class StrikeCurve {
 public:
  StrikeCurve(std::vector<double> log_strikes, std::vector<double> variances);

  [[nodiscard]] const std::vector<double>& log_strikes() const { return log_strikes_; }
  [[nodiscard]] const std::vector<double>& variances() const { return variances_; }

  [[nodiscard]] double variance(double log_strike) const;
  /// Away from the strikes, at the highest or the lowest.
  [[nodiscard]] double outward_slope(bool is_above) const { return spline_.of(outward_mix(is_above)); }

  // These add `scale` times the derivative by each of the variances.
  void add_variance_derivatives(double log_strike, double scale, std::span<double> sums) const;
  void add_slope_derivatives(bool is_above, double scale, std::span<double> sums) const {
    add_derivatives(outward_mix(is_above), scale, sums);
  }

 private:
  struct Between;

  [[nodiscard]] Spline::Mix outward_mix(bool is_above) const;
  void add_derivatives(const Spline::Mix& mix, double scale, std::span<double> sums) const;

  std::vector<double> log_strikes_;
  std::vector<double> variances_;
  std::vector<std::size_t> kept_;  ///< The strikes that are the spline's knots.
  Spline spline_;
  std::vector<double> bumps_;  ///< At each strike, and 0 at a knot.
};

}  // namespace furrow::jobs::price
