// The distributions under test, and the true chance of each cell.
#pragma once

#include <string>
#include <vector>

#include "rngtest/values.hpp"

namespace furrow::jobs::rngtest {

struct Distribution {
  std::string name;
  Family family;
  Format format;
  double lambda = 0;

  [[nodiscard]] Histogram histogram() const;
  /// Of each of the histogram's cells, for values as they are rounded to the format.
  [[nodiscard]] std::vector<double> chances() const;
  /// The chance that a value, before any rounding, is below x.
  [[nodiscard]] double chance_below(double x) const;
};

/// Poisson's comes without its lambda.
const std::vector<Distribution>& all_distributions();

}  // namespace furrow::jobs::rngtest
