// What the explicit and the implicit grids share.
#pragma once

#include "price/solver.hpp"

namespace furrow::jobs::price::grid {

/// A true error may be twice its estimate, and is to be within the target too.
inline constexpr double aimed_share = 0.5;

/// Before any dividend of today.
inline double full_spot(const Contract& contract) {
  return contract.setting ? contract.setting->assets[0].spot : contract.spot;
}

inline double target_of(const Method& method, const Contract& contract) {
  constexpr double share_of_spot = 1e-5;
  return method.target_error.value_or(share_of_spot * (full_spot(contract) * fx_fixed_of(contract)));
}

/// A grid always has slopes, though at expiry no time is left to pass, and the payoff has a kink.
inline Greeks those_that_exist(Greeks greeks, const Contract& contract) {
  if (contract.maturity != 0) return greeks;
  greeks.theta = {};
  if (contract.spot == contract.strike) greeks.assets[0].delta = greeks.assets[0].gamma = {};
  return greeks;
}

}  // namespace furrow::jobs::price::grid
