// Options on the highest or lowest price: against a strike, or without one, against the final price.
#pragma once

#include "price/products/product.hpp"

namespace furrow::jobs::price {

struct Lookback : Product {
  static constexpr const char* name = "lookback";
  static constexpr bool watches_path = true;
  static constexpr bool needs_strike = false;
  static std::vector<std::string> columns() { return {"extreme", "fixings", "first_fixing"}; }

  double extreme;  ///< So far. Once prepared, as a growth times `side`.
  double side;     ///< 1: it is the maximum.
  double is_floating;
  // Prepared.
  double is_continuous = 0;

  static Lookback read(const Row& row, const Contract& contract) {
    const bool floating = !row.has("strike");
    return {{},
            row.has("extreme") ? plain_number(row, "extreme", smallest_price, largest_price) : contract.spot,
            floating ? -contract.sign() : contract.sign(),
            floating ? 1.0 : 0.0};
  }

  [[nodiscard]] ProductTraits traits(const Contract& contract) const {
    return {.is_bounded = side < 0 && is_floating == 0,
            .wall = extreme,
            .side_of_wall = side * (contract.spot - extreme) <= 0 ? -side : side,
            .largest_amount = extreme};
  }

  /// Goldman, Sosin and Gatto (1979), and Conze and Viswanathan (1991).
  [[nodiscard]] std::optional<double> closed_form(const Contract& contract, const Market& market) const {
    if (contract.fixings != 0 || !market.is_black_scholes) return std::nullopt;
    Contract beyond = contract;  // An option on what the extreme may yet gain.
    beyond.is_call = side > 0;
    beyond.strike = side * greater(side * extreme, side * contract.spot);
    if (is_floating == 0) beyond.strike = side * greater(side * beyond.strike, side * contract.strike);
    const double against = is_floating != 0 ? asset_of(contract) : discount_of(contract) * contract.strike;
    const double so_far = side * (discount_of(contract) * beyond.strike - against) + black_scholes(beyond);
    if (contract.maturity == 0 || beyond.strike == 0) return so_far;

    const double vol = greater(contract.vol, least_formula_vol);
    const double deviation = vol * sqrt(contract.maturity);
    const double gap = log_of_moderate(beyond.strike / contract.spot);
    const auto overshoot = [&](double carry) {
      const double power = 2 * carry / (vol * vol);
      const double d1 = -gap / deviation + (power + 1) * deviation / 2;
      return side *
             (exp_times_cdf(carry * contract.maturity, side * d1) -
              exp_times_cdf(power * gap, side * (d1 - power * deviation))) /
             power;
    };
    // The formula is 0/0 without carry, so near there it is interpolated.
    const double carry = contract.rate - contract.dividend;
    const double least = 1e-5 * vol / sqrt(contract.maturity);
    const double share = (carry / least + 1) / 2;
    return so_far + contract.spot * discount_of(contract) *
                        (std::fabs(carry) >= least
                             ? overshoot(carry)
                             : share * overshoot(least) + (1 - share) * overshoot(-least));
  }

  void prepare(const Contract& contract, const Schedule& schedule, const Market& /*market*/) {
    is_continuous = contract.fixings == 0 ? 1 : 0;
    extreme = side * log_of_moderate(extreme / contract.spot);
    if (is_continuous != 0 || schedule.fixes_today) extreme = greater(extreme, 0.0);
  }

  FURROW_INLINE void start(Paths& paths) const { paths.product_memory[0] = all_paths(extreme); }

  template <class Sampler>
  FURROW_INLINE void watch(const Scenario& /*scenario*/, const Step& step, const Move& move, Sampler& sampler,
                           Paths& paths) const {
    Batch& record = paths.product_memory[0];
    if (is_continuous != 0) {
      const Batch quantile = sampler.uniforms(step.number, product_uniform);
      for_each_path([&](int path) FURROW_INLINE_LAMBDA {
        // The maximum of a Brownian bridge, by inverting its distribution.
        const double rise = move.before_jump[path] - move.from[path];
        const double reach = sqrt_of_moderate(
            fma(rise, rise, tiny - 2 * move.variance[path] * log_of_moderate(quantile[path])));
        record[path] = greater(record[path], (side * (move.from[path] + move.before_jump[path]) + reach) / 2);
      });
    } else if (!step.ends_at_fixing) {
      return;
    }
    for_each_path([&](int path) FURROW_INLINE_LAMBDA {
      record[path] = greater(record[path], side * paths.growth[path]);
    });
  }

  [[nodiscard]] FURROW_INLINE Payoff pay(const Scenario& scenario, const Paths& paths, int path) const {
    const double price = final_price(scenario, paths, path);
    const double record = scenario.spot * exp(side * paths.product_memory[0][path]);
    const double value =
        scenario.discount * greater(side * (record - (is_floating != 0 ? price : scenario.strike)), 0.0);
    return {value, value > 0 ? 1.0 : 0.0, scenario.discount * price};
  }
};

}  // namespace furrow::jobs::price
