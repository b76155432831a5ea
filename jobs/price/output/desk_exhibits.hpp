// What report.html shows of a book as a whole: its ladder, and its risk by underlying.
#pragma once

#include "price/pricer.hpp"

namespace furrow::jobs::price {

std::vector<Exhibit> desk_exhibits(const Pricer& pricer, const Totals& totals);

}  // namespace furrow::jobs::price
