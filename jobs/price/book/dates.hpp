// A row's fixings and observations: those to come, and what it says of those that are past.
#pragma once

#include "price/contract.hpp"

namespace furrow::jobs::price {

/// Evenly spaced ones, from `fixings` and `first_fixing`.
void read_fixings(const Row& row, Terms& terms);

/// The same, or a list of them, and an Asian's past fixings. The contract has its product's terms. An Asian
/// with none left becomes the option on the final price, or the sure payment, that it is.
void read_all_fixings(const Row& row, const std::optional<Moment>& today, Contract& contract,
                      Setting& setting);

/// An autocall's dates and their levels.
void read_observations(const Row& row, const std::optional<Moment>& today, double maturity, Setting& setting);
/// The maturity of an autocall that states none.
double last_observation(const Row& row, const std::optional<Moment>& today);

}  // namespace furrow::jobs::price
