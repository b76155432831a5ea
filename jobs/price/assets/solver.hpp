// Options on several assets, and autocalls.
#pragma once

#include "price/solver.hpp"

namespace furrow::jobs::price {

MakeSolver make_assets_solver;

}  // namespace furrow::jobs::price
