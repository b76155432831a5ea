#include "price/european.hpp"

#include "price/plan.hpp"

namespace furrow::jobs::price {
namespace {

struct Scaled {
  double deviation;  ///< vol × √maturity
  double asset;      ///< The present value of the asset at maturity.
  double cash;       ///< The present value of the strike.
  double unit;       ///< The present value of the median final price.
  double strike;     ///< In units of the median.
  bool by_parity;

  explicit Scaled(const Contract& contract)
      : deviation(contract.vol * sqrt(contract.maturity)),
        asset(asset_of(contract)),
        cash(contract.strike * discount_of(contract)),
        unit(asset * exp(-deviation * deviation / 2)),
        strike(cash / unit),
        by_parity(contract.is_call && deviation > largest_direct_call) {}
};

bool has_heavy_tail(const Scaled& option, bool simulates_call, double paths) {
  double normal = 2 * option.deviation;
  if (!simulates_call)
    normal = option.strike > 1 ? lesser(normal, log_of_moderate(option.strike) / option.deviation) : 0;
  return is_too_rare(normal, paths);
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

  return {.price = {simulated_paid == 0 && !option.by_parity ? 0 : base + option.unit * mean,
                    option.unit * sqrt(variance + rounding * rounding)},
          .few_paid = paid < enough_paths && !certain,
          .heavy_tail = has_heavy_tail(option, lanes.sign > 0, paths)};
}

}  // namespace furrow::jobs::price
