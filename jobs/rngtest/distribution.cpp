#include "rngtest/distribution.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "rngtest/statistics.hpp"

namespace furrow::jobs::rngtest {
namespace {

double values_in(Format format) { return format == Format::bits_8 ? 0x1p8 : 0x1p16; }

double rounded(double x, Format format) {
  if (format == Format::f64) return x;
  if (format == Format::f32) return static_cast<float>(x);
  return format == Format::f16 ? nearest_half(static_cast<float>(x)) : std::floor(x);
}

}  // namespace

const std::vector<Distribution>& all_distributions() {
  static const std::vector<Distribution> all = {{"uniform-uchar", Family::words, Format::bits_8},
                                                {"uniform-ushort", Family::words, Format::bits_16},
                                                {"uniform-float", Family::uniform, Format::f32},
                                                {"uniform-double", Family::uniform, Format::f64},
                                                {"uniform-half", Family::uniform, Format::f16},
                                                {"normal-float", Family::normal, Format::f32},
                                                {"normal-double", Family::normal, Format::f64},
                                                {"normal-half", Family::normal, Format::f16},
                                                {"log-normal-float", Family::log_normal, Format::f32},
                                                {"log-normal-double", Family::log_normal, Format::f64},
                                                {"log-normal-half", Family::log_normal, Format::f16},
                                                {"poisson", Family::poisson, Format::whole}};
  return all;
}

Histogram Distribution::histogram() const {
  const auto around = [](double mean, double variance) {
    const double reach = Histogram::deviations * sqrt(variance);
    return Histogram{mean - reach, Histogram::inner_cells / (2 * reach)};
  };
  constexpr double e = std::numbers::e;
  const double values = values_in(format);
  if (family == Family::words) return around((values - 1) / 2, values * values / 12);
  if (family == Family::uniform) return around(0.5, 1.0 / 12);
  if (family == Family::normal) return around(0, 1);
  return family == Family::log_normal ? around(sqrt(e), (e - 1) * e) : around(lambda, lambda);
}

double Distribution::chance_below(double x) const {
  if (family == Family::normal) return normal_below(x);
  if (x <= 0) return 0;
  if (family == Family::words) return lesser(std::ceil(x) / values_in(format), 1.0);
  if (family == Family::uniform) return lesser(x, 1.0);
  return family == Family::log_normal ? normal_below(std::log(x)) : poisson_at_most(std::ceil(x) - 1, lambda);
}

std::vector<double> Distribution::chances() const {
  const Histogram cells = histogram();
  const double reach = 2 + 2 / cells.cells_per_unit;
  std::vector<double> chances;
  double before = 0;
  for (u32 cell = 1; cell < Histogram::cells; ++cell) {
    // Bisection finds the least number that is counted in this cell or a later one.
    double low = cells.low + (cell - 1) / cells.cells_per_unit - reach;
    double high = low + 2 * reach;
    for (int turn = 0; turn < 80; ++turn) {
      const double middle = (low + high) / 2;
      (cells.cell_of(rounded(middle, format)) < cell ? low : high) = middle;
    }
    // A whole number is counted from itself on, which the bisection misses by a hair.
    const bool is_whole = family == Family::words || family == Family::poisson;
    const double below = chance_below(is_whole ? std::floor(high) : high);
    chances.push_back(below - std::exchange(before, below));
  }
  chances.push_back(1 - before);
  return chances;
}

}  // namespace furrow::jobs::rngtest
