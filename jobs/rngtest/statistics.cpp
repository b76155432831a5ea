#include "rngtest/statistics.hpp"

#include <algorithm>
#include <boost/math/distributions/chi_squared.hpp>
#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/poisson.hpp>
#include <numeric>

#include "furrow/math.hpp"

namespace furrow::jobs::rngtest {
namespace {

namespace policies = boost::math::policies;
/// Far in a tail, Boost's gamma function overflows on the way to a chance of 0.
using Policy =
    policies::policy<policies::overflow_error<policies::ignore_error>, policies::promote_double<false>>;
using Poisson = boost::math::poisson_distribution<double, Policy>;

constexpr double least_expected = 5;

double log_of(double chance) { return std::log(greater(chance, 1e-300)); }

// The distribution of the statistic is by Marsaglia and Marsaglia, "Evaluating the Anderson-Darling
// distribution" (2004): its limit, and a correction for a finite count.
double limiting_chance_below(double z) {
  if (z < 2) {
    return std::exp(-1.2337141 / z) / sqrt(z) *
           polynomial(z, Array<double, 6>{2.00012, 0.247105, -0.0649821, 0.0347962, -0.011672, 0.00168691});
  }
  return std::exp(
      -std::exp(polynomial(z, Array<double, 6>{1.0776, -2.30695, 0.43424, -0.082433, 0.008056, -0.0003146})));
}

double correction(double limit, double count) {
  if (limit > 0.8)
    return polynomial(limit,
                      Array<double, 6>{-130.2137, 745.2337, -1705.091, 1950.646, -1116.360, 255.7844}) /
           count;
  const double joint = 0.01265 + 0.1757 / count;
  if (limit < joint) {
    const double t = limit / joint;
    return sqrt(t) * (1 - t) * (49 * t - 102) * (0.0037 / (count * count) + 0.00078 / count + 0.00006) /
           count;
  }
  return polynomial((limit - joint) / (0.8 - joint),
                    Array<double, 6>{-0.00022633, 6.54034, -14.6538, 14.458, -8.259, 1.91864}) *
         (0.04213 + 0.01365 / count) / count;
}

}  // namespace

double normal_below(double x) { return cdf(boost::math::normal_distribution<double, Policy>(), x); }

double poisson_at_most(double count, double mean) { return cdf(Poisson(mean), count); }

Tails poisson_tails(double count, double mean) {
  if (mean <= 0) return {1, count == 0 ? 1.0 : 0.0};
  return {cdf(Poisson(mean), count), count == 0 ? 1 : cdf(complement(Poisson(mean), count - 1))};
}

Tails chi_square_tails(double statistic, double degrees) {
  const boost::math::chi_squared_distribution<double, Policy> law(degrees);
  return {cdf(law, statistic), cdf(complement(law, statistic))};
}

std::optional<Tails> chi_square_test(std::span<const u64> counts, std::span<const double> chances) {
  struct Cell {
    double seen = 0;
    double expected = 0;
  };
  const auto total = static_cast<double>(std::accumulate(counts.begin(), counts.end(), u64{0}));
  std::vector<Cell> cells(1);
  for (std::size_t cell = 0; cell < counts.size(); ++cell) {
    if (cells.back().expected >= least_expected) cells.emplace_back();
    cells.back() = {cells.back().seen + static_cast<double>(counts[cell]),
                    cells.back().expected + total * chances[cell]};
  }
  if (const Cell last = cells.back(); cells.size() > 1 && last.expected < least_expected) {
    cells.pop_back();
    cells.back() = {cells.back().seen + last.seen, cells.back().expected + last.expected};
  }
  if (cells.size() < 2) return std::nullopt;

  double statistic = 0;
  double resolution = 0;
  for (const Cell& cell : cells) {
    statistic += (cell.seen - cell.expected) * (cell.seen - cell.expected) / cell.expected;
    resolution += 1 / (12 * cell.expected);
  }
  // Whole counts hit their expectations now and then, which the continuous law takes to be impossible.
  return chi_square_tails(greater(statistic, resolution), static_cast<double>(cells.size() - 1));
}

double anderson_darling(std::vector<Tails> values) {
  std::sort(values.begin(), values.end(),
            [](Tails a, Tails b) { return std::pair(a.lower, b.upper) < std::pair(b.lower, a.upper); });
  const std::size_t count = values.size();
  double sum = 0;
  for (std::size_t place = 0; place < count; ++place)
    sum += static_cast<double>(2 * place + 1) *
           (log_of(values[place].lower) + log_of(values[count - 1 - place].upper));
  return -static_cast<double>(count) - sum / static_cast<double>(count);
}

double anderson_darling_p(double statistic, std::size_t count) {
  if (count == 1) return -std::expm1(std::log1p(-lesser(1.0, 4 * std::exp(-1 - statistic))) / 2);
  // Their fit ends near a p of 0.001. For any count the tail falls at least as e^-z from there.
  constexpr double end_of_fit = 6;
  const double limit = limiting_chance_below(std::clamp(statistic, 1e-3, end_of_fit));
  return lesser(1.0, 1 - limit - correction(limit, static_cast<double>(count))) *
         std::exp(-greater(statistic - end_of_fit, 0.0));
}

double combined_p(std::span<const double> p_values) {
  double statistic = 0;
  for (const double p : p_values) statistic -= 2 * log_of(p);
  return chi_square_tails(statistic, 2 * static_cast<double>(p_values.size())).upper;
}

}  // namespace furrow::jobs::rngtest
