// What report.html shows of a priced book.
#pragma once

#include "price/pricer.hpp"

namespace furrow::jobs::price {

/// In the order of main_greeks.
inline constexpr std::array greek_names = {"delta", "gamma", "vega", "theta", "rho"};

std::vector<Exhibit> price_exhibits(const Pricer& pricer, const Totals& totals);

}  // namespace furrow::jobs::price
