// What the solvers that draw paths share: where their stages end, and the form of one asset's Greeks.
#pragma once

#include "price/solver.hpp"

namespace furrow::jobs::price {

/// The samples that a case takes at most, in all replicates.
u64 samples_of(const Method& method, const Pass& pass);

/// A thinned pass has a wider target, so that it stays as much thinner.
bool meets_target(const Method& method, const Estimate& estimate, const Pass& pass = {});

/// The end of the stage that follows `done` units. The first has `least_units` or more.
u64 next_stage_end(const Method& method, u64 unit_samples, u64 done, u64 least_units = 1);

/// From what greeks_of gives.
Greeks one_assets_greeks(const std::vector<Measured>& figures, const Pass& pass = {});

}  // namespace furrow::jobs::price
