// What report.html shows of a priced book.
#pragma once

#include <array>

#include "price/pricer.hpp"

namespace furrow::jobs::price {

/// In the order of Pricer::greeks.
inline constexpr std::array greek_names = {"delta", "gamma", "vega", "theta", "rho"};

using FlagsOf = std::function<std::string(const Estimate&)>;

std::vector<Exhibit> price_exhibits(const Pricer& pricer, const Totals& totals, const FlagsOf& flags_of);

}  // namespace furrow::jobs::price
