// A row's time to maturity, from its years or from its dates.
#pragma once

#include "furrow/table.hpp"

namespace furrow::jobs::price {

/// In years of 365 days.
double maturity_in(const Row& row, const std::optional<Moment>& today);

}  // namespace furrow::jobs::price
