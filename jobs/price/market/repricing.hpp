// Whether a table of local vols gives back its quotes.
#pragma once

#include "price/market/mesh.hpp"

namespace furrow::jobs::price {

/// Names those that it misses by more than their rounding explains. Empty if there are none.
std::string missed_quotes(const Outlook& outlook, const LocalVols& table, const SmileMesh& mesh);

}  // namespace furrow::jobs::price
