// A surface as Dupire's formula needs it: without the noise of rounding, in Black's terms, and free of
// arbitrage.
#pragma once

#include "price/market/mesh.hpp"

namespace furrow::jobs::price {

/// The forward variance is kept above this share of the implied variance.
inline constexpr double least_forward_share = 0.0025;

/// The total variances at the end of each sheet and each node.
std::vector<std::vector<double>> slices_of(const Outlook& outlook, std::span<const LocalVols::Sheet> sheets,
                                           const SmileMesh& mesh);

}  // namespace furrow::jobs::price
