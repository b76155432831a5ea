// A row's Greeks by each asset, correlation, curve point and quote that its price depends on.
#pragma once

#include "price/pricer.hpp"

namespace furrow::jobs::price {

struct Exposure {
  enum Greek : std::uint8_t { delta, gamma, vega, theta, rho, dividend, correlation };
  static constexpr std::array names = {"delta", "gamma", "vega", "theta", "rho", "dividend", "correlation"};

  Greek greek;
  std::string underlying;
  Measured figure;  ///< Of the position.
  std::optional<double> maturity{};
  /// A quote's strike, or a cash dividend's amount.
  std::optional<double> strike{};
};

/// None while the row has no price. A figure that does not exist, or whose pass is not in yet, is NaN.
std::vector<Exposure> risk_of(const Pricer& pricer, const Totals& totals, u64 row);

/// Delta, gamma, vega, theta and rho, for a row that has an estimate. With several assets, the first three
/// are NaN.
std::array<Measured, 5> main_greeks(const Pricer& pricer, const Totals& totals, u64 row);

void write_risk(const Pricer& pricer, const Totals& totals, const TextWriter& write);

}  // namespace furrow::jobs::price
