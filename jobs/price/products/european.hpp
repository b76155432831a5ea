// Calls and puts.
#pragma once

#include "price/products/product.hpp"

namespace furrow::jobs::price {

struct European : Product {
  static constexpr const char* name = "european";

  static European read(const Row& /*row*/, const Contract& /*contract*/) { return {}; }

  [[nodiscard]] static ProductTraits traits(const Contract& contract) {
    return {.is_bounded = !contract.is_call, .is_settled = !contract.is_call && contract.strike == 0};
  }

  [[nodiscard]] static std::optional<double> closed_form(const Contract& contract, const Market& market) {
    const std::optional<Legs> legs = market.legs();
    return legs ? std::optional(legs->vanilla(contract)) : std::nullopt;
  }

  FURROW_INLINE static Payoff pay(const Scenario& scenario, const Paths& paths, int path) {
    const double price = final_price(scenario, paths, path);
    const double value = scenario.vanilla(price);
    return {value + scenario.addend, value > 0 ? 1.0 : 0.0, scenario.discount * price};
  }
};

}  // namespace furrow::jobs::price
