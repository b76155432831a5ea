// Options that hand over a set sum, or the asset, if they end strictly in the money.
#pragma once

#include "price/products/product.hpp"

namespace furrow::jobs::price {

struct CashDigital : Product {
  static constexpr const char* name = "cash-digital";
  static std::vector<std::string> columns() { return {"cash"}; }

  double cash;

  static CashDigital read(const Row& row, const Contract& /*contract*/) {
    return {{}, plain_number(row, "cash", 0, largest_price)};
  }

  [[nodiscard]] ProductTraits traits(const Contract& contract) const {
    return {.is_bounded = true,
            .is_smooth = false,
            .is_settled = cash == 0,
            .largest_amount = cash,
            .jump = cash,
            .jump_level = contract.strike};
  }

  [[nodiscard]] std::optional<double> closed_form(const Contract& /*contract*/, const Market& market) const {
    const std::optional<Legs> legs = market.legs();
    return legs ? std::optional(cash * legs->unit) : std::nullopt;
  }

  [[nodiscard]] FURROW_INLINE Payoff pay(const Scenario& scenario, const Paths& paths, int path) const {
    const double price = final_price(scenario, paths, path);
    const double paid = scenario.vanilla(price) > 0 ? 1.0 : 0.0;
    return {paid * scenario.discount * cash, paid, scenario.discount * price};
  }
};

struct AssetDigital : Product {
  static constexpr const char* name = "asset-digital";

  static AssetDigital read(const Row& /*row*/, const Contract& /*contract*/) { return {}; }

  [[nodiscard]] static ProductTraits traits(const Contract& contract) {
    return {.is_bounded = !contract.is_call,
            .is_smooth = false,
            .jump = contract.strike,
            .jump_level = contract.strike};
  }

  [[nodiscard]] static std::optional<double> closed_form(const Contract& /*contract*/, const Market& market) {
    const std::optional<Legs> legs = market.legs();
    return legs ? std::optional(legs->asset) : std::nullopt;
  }

  FURROW_INLINE static Payoff pay(const Scenario& scenario, const Paths& paths, int path) {
    const double price = final_price(scenario, paths, path);
    const double paid = scenario.vanilla(price) > 0 ? 1.0 : 0.0;
    return {paid * scenario.discount * price, paid, scenario.discount * price};
  }
};

}  // namespace furrow::jobs::price
