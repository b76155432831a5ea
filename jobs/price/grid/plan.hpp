// From a case to its legs, with the grids that they lie on.
#pragma once

#include "price/grid/common.hpp"
#include "price/grid/row.hpp"

namespace furrow::jobs::price::grid {

/// Appends the row's legs, to which GridRow::first_leg points.
GridRow plan_grid(const Case& own, bool greeks, std::vector<Leg>& legs);

}  // namespace furrow::jobs::price::grid
