#pragma once

#include "run/range_set.hpp"

namespace furrow {

/// A run's progress, on its way to or from the disk. docs/formats.md gives the layout of the words.
struct Snapshot {
  RangeSet done;
  /// Groups that are under way. Each checkpoint holds them all.
  std::vector<u64> open_groups{};
  /// Finished groups and records: those since the last snapshot, or all of them for a new journal.
  std::vector<u64> journal{};
  bool new_journal = true;
};

}  // namespace furrow
