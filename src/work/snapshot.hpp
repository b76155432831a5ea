// A run's progress as words, on its way to or from the disk. docs/formats.md gives their layout.
#pragma once

#include "work/layout.hpp"

namespace furrow {

struct Snapshot {
  RangeSet done;
  /// Units that the tallies count once too often for each of these sets that has them. A merge leaves them.
  std::vector<RangeSet> surplus{};
  /// Groups that are under way. Each checkpoint holds them all.
  std::vector<u64> open_groups{};
  /// Finished groups and records: those since the last snapshot, or all of them for a new journal.
  std::vector<u64> journal{};
  bool new_journal = true;
  /// Whether each group in the journal is followed by the end of its last stage. Format 1 had none.
  bool journal_has_stages = false;
};

struct StoredGroup {
  u64 group;
  std::span<const u64> tally;
  /// As the job gave it, so perhaps past the group's end. 0 with no stages, or where it is not known.
  u64 stage_end;
};

/// Checksums have passed, so the words are of another job, or were made up.
class Misfit : public std::logic_error {
 public:
  Misfit()
      : std::logic_error("the stored tallies do not fit this job; it has changed without a new version") {}
};

/// Visits the open groups, and then the journal's groups and records. Throws Misfit.
void read_snapshot(const Snapshot& snapshot, const Layout& layout,
                   const std::function<void(const StoredGroup&)>& take_group,
                   const std::function<void(const Record&)>& take_record);

/// Fills in the words. `find` is called for several groups at once.
void write_snapshot(Snapshot& snapshot, const Layout& layout, std::span<const u64> open,
                    std::span<const u64> finished, std::span<const Record> records,
                    const std::function<StoredGroup(u64 group)>& find);

}  // namespace furrow
