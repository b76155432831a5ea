// Which solver prices a case.
#pragma once

#include "price/solver.hpp"

namespace furrow::jobs::price {

enum class Route : std::uint8_t { european, flat_paths, dated_paths, grid, implicit_grid, assets, count };

Route route_of(const Case& own);

inline bool is_flat(Route route) { return route == Route::european || route == Route::flat_paths; }

MakeSolver* maker_for(Route route);

std::optional<double> closed_form_of(const Contract& contract, Route route);

}  // namespace furrow::jobs::price
