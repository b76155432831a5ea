// From a row's tally to its price, its Greeks and their errors.
#pragma once

#include <string>
#include <vector>

#include "furrow/portable.hpp"

namespace furrow::jobs::price {

/// Fewer events than this do not support an error bar.
inline constexpr double enough_paths = 30;

struct Measured {
  double value;
  double std_error;
};

struct Estimate {
  Measured price;
  bool few_paid = false;
  bool heavy_tail = false;
  bool step_bias = false;
};

/// Whether too few paths are expected beyond this normal, around which most of the payoff's variance lies.
bool is_too_rare(double normal, double paths);

struct Method;
struct PathOption;
struct Plan;

/// For a tally with two samples or more, and for Sobol two replicates.
Estimate path_estimate(const Plan& plan, const Method& method, const PathOption& option, const u64* tally);
/// For a method with Greeks, and the same tallies.
std::vector<Measured> path_greeks(const Plan& plan, const Method& method, const PathOption& option,
                                  const u64* tally);
bool supports_estimate(const Method& method, const u64* tally);

}  // namespace furrow::jobs::price
