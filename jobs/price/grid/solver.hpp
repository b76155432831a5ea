// Prices calls and puts on one asset under Black-Scholes by finite differences, with early exercise, cash
// dividends, curves or a quanto.
#pragma once

#include "price/solver.hpp"

namespace furrow::jobs::price {

MakeSolver make_grid_solver;

}  // namespace furrow::jobs::price
