// Options on the average price. A continuous average is taken by the trapezoid rule.
#pragma once

#include "price/products/product.hpp"

namespace furrow::jobs::price {

struct Asian : Product {
  static constexpr const char* name = "asian";
  static constexpr bool watches_path = true;
  static std::vector<std::string> columns() { return {"average", "fixings", "first_fixing"}; }

  double is_geometric;
  // Prepared. The weights are relative to that of any other fixing.
  double today_weight = 0;
  double excess_last_weight = 0;
  double share = 0;  ///< 1 over the sum of the weights.
  double has_geometric_control = 0;

  static Asian read(const Row& row, const Contract& /*contract*/) {
    return {{}, static_cast<double>(choice_in(row, "average", {"arithmetic", "geometric"}))};
  }

  [[nodiscard]] static ProductTraits traits(const Contract& contract) {
    return {.is_bounded = !contract.is_call, .needs_steps = true};
  }

  [[nodiscard]] std::optional<double> closed_form(const Contract& contract, const Market& market) const {
    if (is_geometric == 0 || !market.is_black_scholes) return std::nullopt;
    return geometric_price(contract, 0);
  }

  void prepare(const Contract& contract, const Schedule& schedule, const Market& market) {
    const bool trapezoid = contract.fixings == 0 && schedule.steps() > 0;
    excess_last_weight = trapezoid ? 0.5 : 0;
    today_weight = trapezoid ? 0.5 : (schedule.fixes_today || schedule.steps() == 0 ? 1 : 0);
    share = schedule.steps() == 0 ? 1 : 1.0 / (trapezoid ? schedule.first_steps : contract.fixings);
    has_geometric_control = is_geometric == 0 && market.is_black_scholes ? 1 : 0;
  }

  /// The control is the geometric option where its price is known, and otherwise the arithmetic average
  /// itself.
  [[nodiscard]] double control_mean(const Contract& contract, const Schedule& schedule,
                                    const Market& /*market*/) const {
    if (has_geometric_control != 0) return geometric_price(contract, schedule.first_steps);
    const bool continuous = contract.fixings == 0;
    const auto forward = [&](double years) { return exp((contract.rate - contract.dividend) * years); };
    double sum = today_weight - excess_last_weight * forward(contract.maturity);
    const u32 later =
        schedule.steps() == 0 ? 0 : (continuous ? schedule.first_steps : schedule.later_legs + 1);
    for (u32 before = 0; before < later; ++before) {
      sum += forward(contract.maturity -
                     before * (continuous ? contract.maturity / later : schedule.later_years));
    }
    return discount_of(contract) * contract.spot * sum * share;
  }

  FURROW_INLINE void start(Paths& paths) const {
    paths.product_memory = {all_paths(today_weight), all_paths(0)};
  }

  template <class Sampler>
  FURROW_INLINE void watch(const Scenario& /*scenario*/, const Step& step, const Move& /*move*/,
                           Sampler& /*sampler*/, Paths& paths) const {
    if (!step.ends_at_fixing && excess_last_weight == 0) return;
    for_each_path([&](int path) FURROW_INLINE_LAMBDA {
      paths.product_memory[0][path] += exp(paths.growth[path]);
      paths.product_memory[1][path] += paths.growth[path];
    });
  }

  [[nodiscard]] FURROW_INLINE Payoff pay(const Scenario& scenario, const Paths& paths, int path) const {
    const double last = paths.growth[path];
    const double arithmetic =
        scenario.spot * share * fma(-excess_last_weight, exp(last), paths.product_memory[0][path]);
    const double geometric =
        scenario.spot * exp(share * fma(-excess_last_weight, last, paths.product_memory[1][path]));
    const double value = scenario.vanilla(is_geometric != 0 ? geometric : arithmetic);
    return {value, value > 0 ? 1.0 : 0.0,
            has_geometric_control != 0 ? scenario.vanilla(geometric) : scenario.discount * arithmetic};
  }

  /// Under Black-Scholes the geometric average is lognormal. A continuous one is exact if `trapezoids` is 0.
  static double geometric_price(const Contract& contract, double trapezoids) {
    const double count = contract.fixings;
    const double span = contract.maturity - contract.first_fixing;
    const double mean_time = count == 0 ? contract.maturity / 2 : contract.first_fixing + span / 2;
    const double shortfall = trapezoids == 0 ? 0 : 1 / (12 * trapezoids * trapezoids);
    const double variance_time = count == 0 ? contract.maturity * (1.0 / 3 - shortfall)
                                            : contract.first_fixing + span * (2 * count - 1) / (6 * count);
    const double variance = contract.vol * contract.vol;
    const double growth =
        (contract.rate - contract.dividend) * mean_time + variance * (variance_time - mean_time) / 2;
    return lognormal_legs(contract, discount_of(contract) * contract.spot * exp(growth),
                          sqrt(variance * variance_time))
        .vanilla(contract);
  }
};

}  // namespace furrow::jobs::price
