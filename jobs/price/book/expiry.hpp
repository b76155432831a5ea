// A row's time to maturity, from its years or from its dates.
#pragma once

#include "furrow/table.hpp"

namespace furrow::jobs::price {

inline constexpr double days_in_year = 365;

/// In years.
double maturity_in(const Row& row, const std::optional<Moment>& today);

}  // namespace furrow::jobs::price
