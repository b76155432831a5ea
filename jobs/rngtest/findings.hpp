// Turns a case's counts into p-values.
#pragma once

#include "rngtest/suite.hpp"

namespace furrow::jobs::rngtest {

struct Finding {
  const Case* tested;
  std::string test;
  double p_value;
};

/// A test that has too few samples so far is left out.
std::vector<Finding> findings_of(const Suite& suite, const Case& tested, const u64* tally);

/// Whether the tally holds all of the case's samples.
bool is_counted(const Suite& suite, const Case& tested, const u64* tally);

/// The histogram of all of a case's first-level tests.
std::vector<u64> pooled_counts(const Suite& suite, const u64* tally);

/// Joins the inner cells of a histogram, so that `inner_cells` are left between its two ends.
template <class Number>
std::vector<Number> coarsened(std::span<const Number> cells, u32 inner_cells) {
  const u32 width = Histogram::inner_cells / inner_cells;
  std::vector<Number> coarse(inner_cells + 2);
  for (u32 cell = 0; cell < Histogram::cells; ++cell) coarse[(cell + width - 1) / width] += cells[cell];
  return coarse;
}

}  // namespace furrow::jobs::rngtest
