// From a case to its legs, with the grids that they lie on.
#pragma once

#include "price/grid/row.hpp"
#include "price/solver.hpp"

namespace furrow::jobs::price::grid {

/// Before any dividend of today.
inline double full_spot(const Contract& contract) {
  return contract.setting ? contract.setting->assets[0].spot : contract.spot;
}

/// Appends the row's legs, to which GridRow::first_leg points.
GridRow plan_grid(const Case& own, bool greeks, std::vector<Leg>& legs);

}  // namespace furrow::jobs::price::grid
