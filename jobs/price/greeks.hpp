// Greeks by finite differences, each path against itself.
#pragma once

#include "price/plan.hpp"

namespace furrow::jobs::price {

/// The last of `scenarios` is the row as it is. This sets its weights, and appends those with an input moved.
void add_greek_scenarios(const Plan& plan, std::vector<Scenario>& scenarios);
/// How many that adds.
std::size_t greek_scenario_count(const Contract& contract);

struct GreekScale {
  double factor;  ///< From the weighted sum of payoffs to the Greek.
  double bias;    ///< A bound on the differences' relative error, which the error bar includes.
};

GreekScale greek_scale(const Plan& plan, int output);

}  // namespace furrow::jobs::price
