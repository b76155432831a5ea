// How much of an option a row holds.
#pragma once

#include "furrow/table.hpp"

namespace furrow::jobs::price {

bool has_position_columns(const Row& row);

/// The quantity times the multiplier, and negative if it is short. Nothing if the row says none of these.
std::optional<double> position_in(const Row& row);

}  // namespace furrow::jobs::price
