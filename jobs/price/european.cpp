#include "price/european.hpp"

#include "price/black_scholes.hpp"

namespace furrow::jobs::price {
namespace {

/// Fewer events than this do not support an error bar.
constexpr double enough_paths = 30;

/// Past this vol × √maturity, a call's variance lies in paths too rare to draw. The put's payoff is bounded,
/// and parity gives the call.
constexpr double largest_direct_call = 2;

struct Scaled {
  double deviation;  ///< vol × √maturity
  double asset;      ///< The present value of the asset at maturity.
  double cash;       ///< The present value of the strike.
  double unit;       ///< The present value of the median final price.
  double strike;     ///< In units of the median.
  bool by_parity;

  explicit Scaled(const Contract& contract)
      : deviation(contract.vol * sqrt(contract.maturity)),
        asset(contract.spot * exp(-contract.dividend * contract.maturity)),
        cash(contract.strike * exp(-contract.rate * contract.maturity)),
        unit(asset * exp(-deviation * deviation / 2)),
        strike(cash / unit),
        by_parity(contract.is_call && deviation > largest_direct_call) {}
};

/// Whether too few paths are expected to reach the normals that carry most of the variance.
bool has_heavy_tail(const Scaled& option, bool simulates_call, double paths) {
  double normal = 2 * option.deviation;
  if (!simulates_call) normal = option.strike > 1 ? lesser(normal, log(option.strike) / option.deviation) : 0;
  return normal > 2 && paths * normal_cdf(-normal) < enough_paths;
}

}  // namespace

EuropeanLanes european_lanes(const Contract& contract, u64 seed) {
  const Scaled option(contract);
  const double sign = contract.is_call && !option.by_parity ? 1 : -1;
  // The pivot is the median path's payoff. Summing about it keeps the variance of a narrow distribution.
  const double pivot = greater(0.0, sign * (1 - option.strike));
  const double largest_growth = 2 * exp(largest_normal * option.deviation);
  const double bound = sign > 0 ? largest_growth : greater(1.0, lesser(pivot, largest_growth));
  return {.key = stream_key(seed, contract.id),
          .log2_deviation = option.deviation * log2_e,
          .sign = sign,
          .offset = pivot > 0 ? -sign : -sign * option.strike,
          .floor = -pivot,
          .sum = FixedSum(2 * paths_per_lane * bound),
          .sum_of_squares = FixedSum(2 * paths_per_lane * bound * bound)};
}

Estimate european_estimate(const Contract& contract, const EuropeanLanes& lanes, const u64* tally,
                           bool single_precision) {
  const Scaled option(contract);
  const auto paths = static_cast<double>(tally[EuropeanTally::paths]);
  const double mean = lanes.sum.value(tally + EuropeanTally::sum) / paths;
  const double mean_square = lanes.sum_of_squares.value(tally + EuropeanTally::sum_of_squares) / paths;
  const double variance = greater(0.0, mean_square - mean * mean) / (paths - 1);

  const auto simulated_paid = static_cast<double>(tally[EuropeanTally::paid]);
  const double paid = option.by_parity ? paths - simulated_paid : simulated_paid;
  const bool certain = option.deviation == 0 || (!contract.is_call && contract.strike == 0);

  // By parity the call is the put plus asset - cash, and the put's pivot cancels the cash where it has one.
  const double pivot = greater(0.0, lanes.sign * (option.unit - option.cash));
  const double base = option.by_parity ? option.asset - lesser(option.unit, option.cash) : pivot;
  // The price is no better than the rounding of the paths that paid.
  const double rounding = certain ? 0 : (single_precision ? 0x1p-22 : 0x1p-50) * simulated_paid / paths;

  Estimate estimate{.price = simulated_paid == 0 && !option.by_parity ? 0 : base + option.unit * mean,
                    .std_error = option.unit * sqrt(variance + rounding * rounding),
                    .flags = {}};
  if (paid < enough_paths && !certain) estimate.flags = "few-paid";
  if (has_heavy_tail(option, lanes.sign > 0, paths)) {
    estimate.flags += estimate.flags.empty() ? "heavy-tail" : " heavy-tail";
  }
  return estimate;
}

}  // namespace furrow::jobs::price
