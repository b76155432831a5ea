// An asset's implied vols, by maturity and strike.
#pragma once

#include "price/market/outlook.hpp"
#include "price/market/smiles.hpp"

namespace furrow::jobs::price {

/// Half of a tenth of a vol point, the coarsest rounding that quotes commonly have.
inline constexpr double quote_rounding = 0.0005;

/// At each quoted maturity, the total variance is a smooth function of the strike's logarithm. Between them
/// it is linear in time, at a fixed forward moneyness. The vol is flat before the first and after the last.
/// `outlook` gives the forwards, and its Bump::vol moves one quote or all; its own vol does not count.
///
/// With cash dividends, an implied vol is that of a price which is lognormal between the ex-dates and drops
/// by the amount at each.
class Surface {
 public:
  /// No two at one maturity and strike, and all positive. Each maturity may have its own strikes.
  explicit Surface(std::vector<VolQuote> quotes);

  /// By maturity, and then by strike.
  [[nodiscard]] const std::vector<VolQuote>& quotes() const { return quotes_; }
  /// Of the quotes.
  [[nodiscard]] u64 hash() const { return hash_; }

  /// After the bump, if it is of the vol.
  [[nodiscard]] std::vector<VolQuote> quotes(const Bump& bump) const;

  [[nodiscard]] double implied_vol(const Outlook& outlook, double maturity, double strike) const;
  /// Its derivative by each of the quotes.
  [[nodiscard]] std::vector<double> weights(const Outlook& outlook, double maturity, double strike) const;

  /// Names the quotes that allow an arbitrage, and its kind. Empty if none do, or if rounding them can
  /// explain it.
  [[nodiscard]] std::string arbitrage(const Outlook& outlook) const;

 private:
  std::vector<VolQuote> quotes_;
  Smiles smiles_;
  u64 hash_ = 0;
};

}  // namespace furrow::jobs::price
