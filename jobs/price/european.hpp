// The host's side of a European option: what its lanes need, and the price that their tally gives.
#pragma once

#include "price/contract.hpp"
#include "price/estimate.hpp"
#include "price/european_kernel.hpp"

namespace furrow::jobs::price {

/// The largest vol × √maturity whose squared payoffs fit the precision.
constexpr double largest_deviation(bool single_precision) { return single_precision ? 5 : 25; }

EuropeanLanes european_lanes(const Contract& contract, u64 seed);

/// For a tally of two paths or more.
Estimate european_estimate(const Contract& contract, const EuropeanLanes& lanes, const u64* tally,
                           bool single_precision);

}  // namespace furrow::jobs::price
