// Prices calls and puts on one asset under Black-Scholes by finite differences, with early exercise, cash
// dividends, curves or a quanto.
#pragma once

#include "price/solver.hpp"

namespace furrow::jobs::price {

/// Whether the grid can price the row, and paths would do it worse or not at all.
bool needs_grid(const Contract& contract);

MakeSolver make_grid_solver;

}  // namespace furrow::jobs::price
