// One row of a book.
#pragma once

#include <string>

#include "price/kinds.hpp"
#include "price/setting.hpp"

namespace furrow::jobs::price {

struct Contract : Terms {
  std::string id;
  AnyProduct product;
  AnyModel model;
  double position = 1;  ///< The quantity times the multiplier, and negative if it is short.
  /// Null where the Terms say all. With one, they hold its first asset's figures for the row's maturity.
  std::shared_ptr<const Setting> setting{};
};

inline bool has_assets(const Contract& contract) {
  return contract.product.visit([](const auto& kind) { return kind.has_assets; });
}

inline bool watches_path(const Contract& contract) {
  return contract.product.visit([](const auto& kind) { return kind.watches_path; });
}

/// What a quanto's payoff is multiplied by, or else 1.
inline double fx_fixed_of(const Contract& contract) {
  return contract.setting ? contract.setting->fx_fixed : 1;
}

/// The row's own, or one that says what its Terms do.
std::shared_ptr<const Setting> setting_of(const Contract& contract);

/// Gives the row this setting, and its Terms the spot, rate, dividend, vol and fixings that follow from it.
void give_setting(Contract& contract, Setting setting);

}  // namespace furrow::jobs::price
