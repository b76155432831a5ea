// Starts the kernels of rows on several assets.
#pragma once

#include "price/assets/row.hpp"
#include "price/solver.hpp"

namespace furrow::jobs::price::multi {

/// The one that the book names.
Kernel bind_assets(const Device& device, const AssetBook& book);

/// The bodies take long to compile, so only kernels.cpp does.
template <class Body>
void run_batched(const Body& body, const Launch& launch);

}  // namespace furrow::jobs::price::multi
