// The correlations of a row's assets, as the upper triangle by rows.
#pragma once

#include "furrow/table.hpp"

namespace furrow::jobs::price {

/// From the row's own cell.
std::vector<double> correlations_in(const Row& row, std::size_t assets);

/// Refuses the column unless they are positive semi-definite. Those that miss by their rounding alone are
/// moved towards 0 by as little.
void settle_correlations(const Row& row, std::string_view column, std::vector<double>& correlations,
                         std::size_t assets);

}  // namespace furrow::jobs::price
