// Carries work from a smaller job's units to a larger one's. A unit keeps its index within its group.
#pragma once

#include "work/stored_work.hpp"

namespace furrow {

/// What becomes of one of the smaller job's groups.
struct GroupCarry {
  u64 group = 0;       ///< In the larger job.
  u64 same_units = 0;  ///< So many of its first mean the same there. 0: its work is of no use.
};

class Carry {
 public:
  /// `groups` has an entry for each of the smaller job's.
  Carry(const Layout& smaller, const Layout& larger, std::vector<GroupCarry> groups);

  /// Leaves in `done` only the units that mean the same in both jobs. Returns the others, as sets of the
  /// smaller job's units, which the caller must compute and subtract. A group that is lost is just dropped.
  std::vector<RangeSet> cut(StoredWork& work) const;
  /// Then gives it the larger job's numbers, and asks that job how its stages go on.
  void renumber(StoredWork& work, const Job& larger) const;
  /// How many of its groups are dropped that have more than one short unit.
  [[nodiscard]] u64 groups_lost(const StoredWork& work) const;

  /// The units that have those places in the larger job. With stages, their groups whole.
  [[nodiscard]] RangeSet moved(const RangeSet& units) const;
  /// What a shard or a part owns of the larger job: what it had, and its share of the new units.
  [[nodiscard]] RangeSet scope(const RangeSet& before, Shard shard) const;

  /// A few units that mean the same: in the smaller job's numbers, and in the larger's.
  [[nodiscard]] std::pair<RangeSet, RangeSet> samples() const;

 private:
  [[nodiscard]] u64 same_units_of(const GroupWork& work) const;
  [[nodiscard]] bool is_lost(const GroupWork& work) const;

  const Layout& smaller_;
  const Layout& larger_;
  std::vector<GroupCarry> groups_;
};

}  // namespace furrow
