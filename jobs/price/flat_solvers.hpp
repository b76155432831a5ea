// The solvers of rows that their Terms describe in full.
//
// They also take payoffs of the final price on curves, since only each curve's mean counts there.
#pragma once

#include "price/solver.hpp"

namespace furrow::jobs::price {

/// For the rows that is_plain_european takes.
MakeSolver make_european_solver;
MakeSolver make_flat_path_solver;

std::optional<double> flat_closed_form(const Contract& contract);

/// How fast the row's mean vol changes with this move of its curve.
double mean_vol_slope(const VolCurve& curve, double maturity, int point);

}  // namespace furrow::jobs::price
