// Options that hand over a set sum, or the asset, if they end strictly in the money.
#pragma once

#include "price/products/european.hpp"

namespace furrow::jobs::price {

struct CashDigital : Product {
  static constexpr const char* name = "cash-digital";
  static std::vector<std::string> columns() { return {"cash"}; }

  double cash;

  static CashDigital read(const Row& row, const Terms& /*terms*/) {
    return {{}, plain_number(row, "cash", 0, largest_price)};
  }

  [[nodiscard]] std::array<double, 4> numbers() const { return {cash}; }

  [[nodiscard]] std::optional<double> closed_form(const Terms& /*terms*/, const Market& market) const {
    const std::optional<Legs> legs = market.legs();
    return legs ? std::optional(cash * legs->unit) : std::nullopt;
  }

  template <class Use>
  auto plan(const Terms& terms, const Market& market, const Use& use) const {
    return FinalPayoff::plan(terms, market, 0, cash, use);
  }
};

struct AssetDigital : Product {
  static constexpr const char* name = "asset-digital";

  static AssetDigital read(const Row& /*row*/, const Terms& /*terms*/) { return {}; }

  [[nodiscard]] static std::optional<double> closed_form(const Terms& /*terms*/, const Market& market) {
    const std::optional<Legs> legs = market.legs();
    return legs ? std::optional(legs->asset) : std::nullopt;
  }

  template <class Use>
  static auto plan(const Terms& terms, const Market& market, const Use& use) {
    return FinalPayoff::plan(terms, market, 1, 0, use);
  }
};

}  // namespace furrow::jobs::price
