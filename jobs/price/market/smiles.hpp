// The total variance at each quoted maturity, as a function of the strike's logarithm.
#pragma once

#include <array>

#include "price/market/strike_curve.hpp"

namespace furrow::jobs::price {

struct VolQuote {
  double maturity;
  double strike;
  double vol;
};

/// Between its quotes a smile is a StrikeCurve. Beyond them it goes on with the curve's slope, and bends
/// towards the steepest slope that it or an earlier smile has on that side, or towards none if all of them
/// fall. So it has two continuous derivatives, stays positive, and does not end below an earlier smile.
class Smiles {
 public:
  /// The total variance at some time and forward moneyness is this sum over two smiles at that moneyness.
  struct Blend {
    std::array<std::size_t, 2> smiles;
    std::array<double, 2> shares;
  };

  /// By maturity, and then by strike.
  explicit Smiles(std::span<const VolQuote> quotes);

  [[nodiscard]] std::size_t size() const { return smiles_.size(); }
  [[nodiscard]] double maturity(std::size_t smile) const { return smiles_[smile].maturity; }
  /// Its own part of anything that there is one of for each quote.
  template <class Range>
  [[nodiscard]] auto part_of(Range& all, std::size_t smile) const {
    return std::span(all).subspan(smiles_[smile].first_quote, log_strikes(smile).size());
  }
  [[nodiscard]] const std::vector<double>& log_strikes(std::size_t smile) const {
    return smiles_[smile].curve.log_strikes();
  }

  [[nodiscard]] Blend blend_at(double time) const;

  [[nodiscard]] double variance(std::size_t smile, double log_strike) const;
  /// Adds `scale` times its derivative by each quote's total variance.
  void add_derivatives(std::size_t smile, double log_strike, double scale, std::span<double> sums) const;

 private:
  /// Its slopes point away from the quotes.
  struct Wing {
    double slope = 0;
    double final_slope = 0;
    std::size_t steepest = 0;  ///< The smile whose slope that is, unless it is 0.
  };

  struct Smile {
    double maturity;
    std::size_t first_quote;
    StrikeCurve curve;
    /// The most by which a wing lags behind its final slope, as a share of the variance at its start.
    double lag;
    std::array<Wing, 2> wings{};  ///< Below the strikes, and above.
  };

  struct OnWing;

  std::vector<Smile> smiles_;
};

}  // namespace furrow::jobs::price
