// A unit is one problem of a case at one level, and takes a warp.
#pragma once

#include "furrow/launch.hpp"
#include "price/implicit/arena.hpp"
#include "price/implicit/march.hpp"
#include "price/tally.hpp"

namespace furrow::jobs::price::implicit {

struct GridKernel {
  static constexpr bool by_warp = true;

  const Seat* seats;
  const u32* first_problems;  ///< Of each case, and then where the last one's end.
  const Problem* problems;
  Markets markets;
  Arena arena;

  FURROW_INLINE void operator()(Unit unit, SharedTally tally, const RecordSink& records) const {
    const Seat seat = seats[unit.group];
    if (seat.kernel != Seat::implicit_grids) return;
    const u32 first = first_problems[seat.place];
    const u32 count = first_problems[seat.place + 1] - first;
    const auto index = static_cast<u32>(unit.index);
    const Problem& problem = problems[first + index % count];
    const int fineness = fineness_of(index / count);

    Finding found{};
    arena.lend(Grid::size(problem.mesh, fineness), unit.group + index,
               [&](double* memory) { found = March(problem, markets, fineness, memory).run(); });
    if (Warp::member() != 0) return;
    if (!(::fabs(found.value) < HUGE_VAL)) records.report_fault();
    const auto words = bits_as<Array<u64, finding_words>>(found);
    for (u32 word = 0; word < finding_words; ++word)
      tally.add(index * finding_words + word, words[static_cast<int>(word)]);
  }
};

Kernel bind_kernel(const Device& device, const GridKernel& kernel);

}  // namespace furrow::jobs::price::implicit
