// The moneynesses at which a surface is made free of arbitrage: close together at the forward, and further
// apart where only later maturities reach.
#pragma once

#include "price/market/dupire.hpp"

namespace furrow::jobs::price {

/// The total variance at a moneyness, with its first two derivatives.
struct SmileShape {
  double variance;
  double slope;
  double bend;

  /// The denominator of Dupire's formula, as Gatheral (2006) writes it: the price's density, over that of a
  /// flat smile of this variance. Where it is negative there is a butterfly arbitrage.
  [[nodiscard]] double density(double moneyness) const {
    const double log_slope = slope / variance;
    const double skew = 1 - moneyness * log_slope / 2;
    return skew * skew - slope * log_slope / 4 - slope * slope / 16 + bend / 2;
  }
};

class SmileMesh {
 public:
  /// Weights of neighbouring nodes.
  template <std::size_t Count>
  struct Stencil {
    std::size_t first;
    std::array<double, Count> weights;

    [[nodiscard]] double of(const std::vector<double>& values) const {
      double sum = 0;
      for (std::size_t at = 0; at < Count; ++at) sum += weights[at] * values[first + at];
      return sum;
    }
  };

  /// It covers them all, and has a node at 0.
  explicit SmileMesh(std::span<const LocalVols::Sheet> sheets);

  [[nodiscard]] const std::vector<double>& nodes() const { return nodes_; }
  [[nodiscard]] std::size_t size() const { return nodes_.size(); }
  [[nodiscard]] std::size_t at_forward() const { return at_forward_; }
  [[nodiscard]] bool covers(double moneyness) const {
    return moneyness > nodes_.front() && moneyness < nodes_.back();
  }

  // At any node but the first and the last.
  [[nodiscard]] double width(std::size_t node) const { return (nodes_[node + 1] - nodes_[node - 1]) / 2; }
  [[nodiscard]] const Stencil<3>& slope(std::size_t node) const { return slopes_[node]; }
  [[nodiscard]] const Stencil<3>& bend(std::size_t node) const { return bends_[node]; }
  [[nodiscard]] SmileShape shape(const std::vector<double>& variances, std::size_t node) const {
    return {variances[node], slope(node).of(variances), bend(node).of(variances)};
  }

  /// The cubic through the four nearest of those nodes.
  [[nodiscard]] Stencil<4> cubic_at(double moneyness) const;

 private:
  std::vector<double> nodes_;
  std::size_t at_forward_ = 0;
  std::vector<Stencil<3>> slopes_;
  std::vector<Stencil<3>> bends_;
};

}  // namespace furrow::jobs::price
