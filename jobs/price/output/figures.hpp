// How a priced row's figures are put in words.
#pragma once

#include <string>

#include "price/estimate.hpp"

namespace furrow::jobs::price {

/// "0.6368 ± 0.0012": the error's two leading digits, and the value to the same place.
std::string with_error(const Measured& measured);

/// The `flags` of results.csv.
std::string flags_of(const Estimate& estimate);

}  // namespace furrow::jobs::price
