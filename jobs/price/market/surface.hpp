// An asset's implied vols, by maturity and strike.
#pragma once

#include <span>

#include "price/market/outlook.hpp"

namespace furrow::jobs::price {

struct VolQuote {
  double maturity;
  double strike;
  double vol;
};

/// At each quoted maturity, the total variance is a smooth function of the strike's logarithm. Between them
/// it is linear in time, at a fixed forward moneyness. `outlook` gives the forwards; its own vol does not
/// count.
class Surface {
 public:
  /// No two at one maturity and strike, and all positive. Each maturity may have its own strikes.
  explicit Surface(std::vector<VolQuote> quotes);

  /// By maturity, and then by strike.
  [[nodiscard]] const std::vector<VolQuote>& quotes() const { return quotes_; }
  /// Of the quotes.
  [[nodiscard]] u64 hash() const { return hash_; }

  [[nodiscard]] double implied_vol(const Outlook& outlook, double maturity, double strike) const;
  /// Its derivative by each of the quotes.
  [[nodiscard]] std::vector<double> weights(const Outlook& outlook, double maturity, double strike) const;

  /// Names the quotes that allow an arbitrage, and its kind. Empty if none do.
  [[nodiscard]] std::string arbitrage(const Outlook& outlook) const;

 private:
  std::vector<VolQuote> quotes_;
  u64 hash_ = 0;
};

}  // namespace furrow::jobs::price
