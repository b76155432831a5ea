// The host's side of a European option under Black-Scholes: what its kernel needs, and what its tally means.
#pragma once

#include "price/contract.hpp"
#include "price/estimate.hpp"
#include "price/european_kernel.hpp"

namespace furrow::jobs::price {

/// The largest vol × √maturity whose squared payoffs fit the precision.
constexpr double largest_deviation(bool single_precision) { return single_precision ? 5 : 25; }

/// Whether the row goes to the European kernels. The engine takes those at the ends of the range.
bool is_plain_european(const Contract& contract);

EuropeanRow european_row(const Contract& contract, const Method& method);
Reading european_reading(const Terms& terms, const Method& method);

Kernel bind_europeans(const Device& device, const Method& method, const EuropeanBook& book);

}  // namespace furrow::jobs::price
