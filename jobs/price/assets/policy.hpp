// From the normal equations in a row's tally to its exercise policy.
#pragma once

#include <span>
#include <vector>

#include "price/assets/row.hpp"

namespace furrow::jobs::price::multi {

/// The coefficients of every date, from the first of the row's knots, whose sums start at `equations`. Dates
/// before those knots take the policy of the earliest.
std::vector<double> policy_of(const AssetRow& row, std::span<const Period> periods,
                              std::span<const u32> knots, const u64* equations);

}  // namespace furrow::jobs::price::multi
