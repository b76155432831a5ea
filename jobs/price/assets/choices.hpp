#pragma once

#include "price/contract.hpp"
#include "price/method.hpp"

namespace furrow::jobs::price {

/// As many as a thread can keep in its registers.
inline constexpr u32 most_steady_assets = 5;

/// Whether the row's assets have constant drifts and vols, and are few. Its price's paths then give the risk
/// of all its correlations.
inline bool is_steady(const Contract& contract, const Method& method) {
  constexpr double least_vol = 1e-4;
  const Setting& setting = *contract.setting;
  return !method.sobol && contract.model.is<BlackScholes>() && contract.exercises == 0 &&
         !setting.has_curves() && !setting.is_quanto && setting.assets.size() <= most_steady_assets &&
         std::ranges::all_of(setting.assets, [](const Asset& asset) {
           return asset.cash.empty() && asset.vol.points[0].value > least_vol;
         });
}

}  // namespace furrow::jobs::price
