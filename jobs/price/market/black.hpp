// Options on a forward of 1, and the vol at which Black's formula gives a price that has cash dividends.
#pragma once

#include "price/market/outlook.hpp"

namespace furrow::jobs::price {

/// Of the put below a strike of 1, and of the call from there on, with no discount.
double time_value(double strike, double deviation);

/// The asset's options of one maturity.
class CashVols {
 public:
  CashVols(const Outlook& outlook, double maturity);

  [[nodiscard]] bool has_dividends() const { return times_.size() > 1; }
  [[nodiscard]] double forward() const { return forward_; }
  /// What they take from the forward, as a multiple of what they leave.
  [[nodiscard]] double dividends() const { return greater(spot_ - 1, 0.0); }

  /// The deviation of Black's formula on the forward that gives the option's price, if the asset has this vol
  /// between its ex-dates and drops by the amount at each. The strike is a multiple of the forward.
  [[nodiscard]] double black_deviation(double strike, double vol) const;

 private:
  [[nodiscard]] double unfloored_value(double strike, double vol, bool is_put) const;

  double forward_;
  // Grown to maturity at the carry, and as multiples of the forward.
  double spot_;
  std::vector<double> amounts_;
  std::vector<double> times_;  ///< Of the dividends, and then the maturity.
};

}  // namespace furrow::jobs::price
