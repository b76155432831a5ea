#include "slime/solve_tables.hpp"

#include "slime/odds.hpp"

namespace furrow::jobs::slime {
namespace {

std::vector<u64> may_be_slime_bits() {
  std::vector<u64> pairs((lows + SolveKernel::most_unit_lows) / 32);
  for (u32 sum = 0; sum < 32 * (pairs.size() + 1); ++sum) {
    const u64 state = first_state(sum, 0);
    bool may = is_even(state);
    for (u32 which = 0; which < redraws_per_low && !may; ++which)
      may = ends_as_slime(redraw_state(state, which));
    if (may && sum / 32 < pairs.size()) pairs[sum / 32] |= u64{1} << sum % 32;
    if (may && sum >= 32) pairs[sum / 32 - 1] |= u64{1} << (32 + sum % 32);
  }
  return pairs;
}

std::vector<u32> near_masks() {
  using Filter = MiddleFilter;
  constexpr u32 bin_width = 1U << Filter::bin_shift;
  const auto travel = [](u32 from, u32 high) {
    return ((((from + high) << Filter::low_bits) ^ middle_scramble) -
            ((from << Filter::low_bits) ^ middle_scramble)) *
           middle_stride;
  };
  std::vector<u32> masks(std::size_t{32} * Filter::bins);
  for (u32 entry = 0; entry < masks.size(); ++entry) {
    const u32 centre = entry % Filter::bins * bin_width + bin_width / 2;
    for (u32 high = 0; high < 32; ++high) {
      const u32 gap = centre + travel(entry / Filter::bins, high) - travel(0, high);
      if (lesser(gap, 0U - gap) <= arc + bin_width / 2) masks[entry] |= 1U << high;
    }
  }
  return masks;
}

}  // namespace

SolveTables::SolveTables(Window window)
    : may_be_slime(may_be_slime_bits()), near(near_masks()), in_window_before{0} {
  for (u32 step = 0; step < tops; ++step) {
    in_window_before.push_back(in_window_before.back() +
                               (step * tops_per_step % tops < window.count >> top_shift ? 1 : 0));
  }
}

u32 unit_low_bits(u32 slime_cells, u32 tolerance, u64 positions) {
  // Survivors come in clusters. In large units, a few warps would do all the work of a lone position.
  const u32 most_lows = positions == 1 ? 32 : SolveKernel::most_unit_lows;
  const double survival = chance_of_few_wrong({{slime_cells, 0.5}}, tolerance);
  u32 bits = 0;
  while ((1U << bits) < most_lows && survival * (1U << bits) <= 1) ++bits;
  return bits;
}

}  // namespace furrow::jobs::slime
