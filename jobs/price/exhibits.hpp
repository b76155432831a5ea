#pragma once

#include "price/pricer.hpp"

namespace furrow::jobs::price {

/// The errors against the paths, and the options that are furthest from their closed forms.
std::vector<Exhibit> price_exhibits(const Pricer& pricer, const Totals& totals);

}  // namespace furrow::jobs::price
