// The book under each scenario of its ladder.
#pragma once

#include "price/pricer.hpp"

namespace furrow::jobs::price {

void write_scenarios(const Pricer& pricer, const Totals& totals, const TextWriter& write);

/// The value of all positions, for each scenario. NaN while some row has no price there.
std::vector<Measured> scenario_totals(const Pricer& pricer, const Totals& totals);

}  // namespace furrow::jobs::price
