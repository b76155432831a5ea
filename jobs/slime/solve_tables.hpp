// What the solver looks up.
#pragma once

#include <vector>

#include "slime/solve_kernel.hpp"

namespace furrow::jobs::slime {

/// SolveKernel says what each holds.
struct SolveTables {
  explicit SolveTables(Window window);

  std::vector<u64> may_be_slime;
  std::vector<u32> near;
  std::vector<u32> in_window_before;
};

/// The log2 of the low values in a unit: few enough that about two of them reach the middles.
u32 unit_low_bits(u32 slime_cells, u32 tolerance, u64 positions);

}  // namespace furrow::jobs::slime
