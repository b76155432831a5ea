// The natural cubic spline through some points.
#pragma once

#include <vector>

namespace furrow::jobs::price {

class Spline {
 public:
  /// A value or a slope, as a sum over the values and the second derivatives at a knot and the next.
  struct Mix {
    std::size_t knot = 0;
    double value = 0;
    double next_value = 0;
    double bend = 0;
    double next_bend = 0;
  };

  /// The knots ascend. There may be only one.
  Spline(std::vector<double> knots, std::vector<double> values);

  [[nodiscard]] const std::vector<double>& knots() const { return knots_; }
  [[nodiscard]] const std::vector<double>& values() const { return values_; }

  /// The value at a point from the first knot to the last.
  [[nodiscard]] Mix mix_at(double point) const;
  [[nodiscard]] Mix slope_at(std::size_t knot) const;

  [[nodiscard]] double of(const Mix& mix) const;
  /// By each value.
  [[nodiscard]] std::vector<double> derivatives(const Mix& mix) const;

 private:
  [[nodiscard]] double gap(std::size_t knot) const { return knots_[knot + 1] - knots_[knot]; }
  /// From the jumps in slope at the inner knots to the second derivatives there. The matrix is symmetric.
  void solve(std::vector<double>& jumps) const;

  std::vector<double> knots_;
  std::vector<double> values_;
  std::vector<double> bends_;
  std::vector<double> inverse_pivots_;
};

}  // namespace furrow::jobs::price
