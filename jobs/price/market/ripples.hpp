// Quotes are rounded. Where their strikes are close, a curve through every one has ripples, which make the
// local vol swing faster than any time step follows.
#pragma once

#include "price/market/surface.hpp"

namespace furrow::jobs::price {

/// Of the asset's quotes, after the outlook's bump. Quotes with no ripples stay all but where they are.
Smiles smiles_without_ripples(const Outlook& outlook);

}  // namespace furrow::jobs::price
