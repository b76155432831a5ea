// The times and the moneynesses that a table of local vols covers.
#pragma once

#include "price/market/dupire.hpp"

namespace furrow::jobs::price {

std::vector<LocalVols::Sheet> sheets_for(const Outlook& outlook);

}  // namespace furrow::jobs::price
