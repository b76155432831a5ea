// Where a staged job's groups go on to.
#pragma once

#include "furrow/parallel.hpp"
#include "work/layout.hpp"

namespace furrow {

/// For a group that has done all of the stage that the job ended at `end`. Nothing if it needs no more.
inline std::optional<u64> next_stage_end(const Job& job, const Layout& layout, u64 group, const u64* tally,
                                         u64 end) {
  if (end >= layout.units_of(group).size()) return std::nullopt;
  const u64 next = job.stage_end(group, tally, end);
  return next > end ? std::optional(next) : std::nullopt;
}

/// Calls `visit` for 0 to `count`, each of which stands for another group: on all cores, if the job allows
/// it.
template <class Visit>
void for_each_group_at(const Layout& layout, u64 count, const Visit& visit) {
  // A group's work here is brief, and fewer are not worth a thread.
  constexpr u64 block_size = 4096;
  const auto visit_block = [&](u64 begin, u64 end) {
    for (u64 place = begin; place < end; ++place) visit(place);
  };
  if (!layout.shape().groups_are_rows) return visit_block(0, count);
  for_each_block(count, visit_block, block_size);
}

}  // namespace furrow
