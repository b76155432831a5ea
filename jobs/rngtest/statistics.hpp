// Test statistics and their p-values.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "furrow/portable.hpp"

namespace furrow::jobs::rngtest {

/// The chances of a statistic as low as the one seen, and as high. Each keeps its digits when it is tiny.
struct Tails {
  double lower;
  double upper;

  [[nodiscard]] double two_sided() const { return lesser(1.0, 2 * lesser(lower, upper)); }
};

double normal_below(double x);
double poisson_at_most(double count, double mean);
Tails poisson_tails(double count, double mean);
Tails chi_square_tails(double statistic, double degrees);

/// Pearson's test. Neighbouring cells are merged until each expects 5; with fewer than two left, there is no
/// test.
std::optional<Tails> chi_square_test(std::span<const u64> counts, std::span<const double> chances);

/// The Anderson-Darling statistic of values that should be uniform, each given as its two tails.
double anderson_darling(std::vector<Tails> values);
double anderson_darling_p(double statistic, std::size_t count);

/// Fisher's combination of independent p-values.
double combined_p(std::span<const double> p_values);

}  // namespace furrow::jobs::rngtest
