// A run's work group by group, which is the form in which it grows, splits, merges and migrates.
#pragma once

#include "work/snapshot.hpp"

namespace furrow {

/// Its units count from the group's first.
struct GroupWork {
  u64 group;
  RangeSet done;  ///< Those that are in the tally.
  std::vector<u64> tally;
  std::vector<RangeSet> surplus{};  ///< As Snapshot::surplus.
  u64 stage_end = 0;                ///< As StoredGroup::stage_end.
  bool is_past_last_stage = false;

  [[nodiscard]] u64 surplus_size() const;
};

struct StoredWork {
  std::vector<GroupWork> groups{};  ///< Ascending, and only those that have work.
  std::vector<Record> records{};    ///< Sorted. The list may be longer than the job keeps.

  /// Null if it has no work on the group.
  [[nodiscard]] const GroupWork* find(u64 group) const;
  /// With those that stages did not need.
  [[nodiscard]] RangeSet done(const Layout& layout) const;
};

/// Throws Misfit.
StoredWork work_in(const Snapshot& snapshot, const Layout& layout);
Snapshot snapshot_of(const StoredWork& work, const Layout& layout);

/// Joins the groups' sets that have the same place in their lists, in the job's numbers.
std::vector<RangeSet> joined_surplus(std::span<const GroupWork> groups, const Layout& layout);

/// If the group has done all of its stage, it enters the next, or is past its last.
void pass_finished_stage(GroupWork& work, const Job& job, const Layout& layout);

}  // namespace furrow
