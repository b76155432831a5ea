// What of a row makes a run the job that it is.
#pragma once

#include "furrow/hash.hpp"
#include "price/contract.hpp"

namespace furrow::jobs::price {

/// Whether the setting has anything but its asset's name that a row's Terms cannot say.
bool says_more_than_terms(const Setting& setting);

/// Its id and all that its price depends on, and nothing else.
void add_to(Hash& hash, const Contract& row);

/// What changes no price, but shows in the outputs: the size of the position, and the underlyings' names.
void add_position_to(Hash& hash, const Contract& row);

}  // namespace furrow::jobs::price
