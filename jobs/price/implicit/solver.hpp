// Prices American and Bermudan calls and puts on one asset, under Heston or local vols, on implicit grids.
#pragma once

#include "price/solver.hpp"

namespace furrow::jobs::price {

MakeSolver make_implicit_solver;

}  // namespace furrow::jobs::price
