// Prices rows on one asset, with European exercise, that have a Setting, an average strike or local vol.
#pragma once

#include "price/solver.hpp"

namespace furrow::jobs::price {

MakeSolver make_dated_solver;

/// For such a row, where it has one.
std::optional<double> dated_closed_form(const Contract& contract);

}  // namespace furrow::jobs::price
