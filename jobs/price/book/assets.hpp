// A row's assets and its rate: from its own cells, and else from the market's file.
#pragma once

#include "price/book/surface_checks.hpp"
#include "price/book/underlyings.hpp"
#include "price/contract.hpp"

namespace furrow::jobs::price {

/// What all the rows of a book are read against.
struct Surroundings {
  std::optional<Moment> today{};
  std::optional<Quotes> quotes{};
  mutable SurfaceChecks surface_checks{};
};

/// All of the setting but its dates. The contract has its maturity and its strike, and gets its model's
/// terms. On a surface, it may get another model than the default.
Setting read_assets(const Row& row, const Underlyings& underlyings, const Surroundings& surroundings,
                    Contract& contract);

}  // namespace furrow::jobs::price
