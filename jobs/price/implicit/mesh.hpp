// Where a row's grid has its nodes.
#pragma once

#include "price/contract.hpp"
#include "price/implicit/problem.hpp"
#include "price/market/dupire.hpp"

namespace furrow::jobs::price::implicit {

/// `table` is null under Heston.
Mesh mesh_of(const Terms& terms, const Outlook& outlook, const LocalVols* table);

}  // namespace furrow::jobs::price::implicit
