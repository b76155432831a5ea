// Checks a row against the exchange's symbol for its contract.
#pragma once

#include "furrow/table.hpp"
#include "price/contract.hpp"

namespace furrow::jobs::price {

/// Refuses a row whose type, strike or expiry contradicts a symbol in its id, or in a column that is not
/// read.
void check_symbols(const Row& row, const Contract& contract, const std::optional<Moment>& today);

}  // namespace furrow::jobs::price
