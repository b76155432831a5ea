// Rank 0's account of a job: which units are done, and the sum of what they gave.
#pragma once

#include "work/planner.hpp"
#include "work/record_list.hpp"
#include "work/snapshot.hpp"
#include "work/tally_list.hpp"

namespace furrow {

/// What one round finished, summed over the ranks.
struct RoundTotal {
  RangeSet units;
  TallyList tallies;  ///< Of the groups that `units` touch.
  std::vector<Record> records;
};

class Ledger {
 public:
  Ledger(const Job& job, const Layout& layout, const Snapshot& stored = {});
  /// If the next snapshots may go on with the journal of the stored one.
  void extend_journal() { needs_new_journal_ = !journal_fits_; }

  /// With the units that a staged job found it did not need.
  [[nodiscard]] const RangeSet& done() const { return done_; }
  /// As Snapshot::surplus. While there is any, the tallies are too large.
  [[nodiscard]] const std::vector<RangeSet>& surplus() const { return surplus_; }
  /// For each group of a staged job, where its stage ends.
  [[nodiscard]] std::vector<u64> stage_ends() const;
  [[nodiscard]] const Record& cutoff() const { return records_.cutoff(); }
  [[nodiscard]] Totals tallies() const { return layout_.totals(tallies_); }
  [[nodiscard]] Totals tallies_and_records() { return layout_.totals(tallies_, records_.sorted()); }

  /// Returns the stages that begin because the round ended others.
  std::vector<Stage> add(const RoundTotal& round);
  /// Subtracts a round of the last set of the surplus.
  void take_out(const RoundTotal& round);

  /// The stage that each partly done group is in.
  [[nodiscard]] std::vector<Stage> open_stages() const;
  /// What the job gives for those stages, of which it is not asked for any that ends its group.
  [[nodiscard]] std::vector<StageParameters> parameters_of(std::span<const Stage> stages) const;

  /// Of the groups that have been finished since the last snapshot.
  [[nodiscard]] u64 unsaved_bytes() const { return unsaved_words_ * sizeof(u64); }
  /// What the store must write to hold all of this, given that it wrote the snapshots before.
  Snapshot take_snapshot();

 private:
  [[nodiscard]] std::span<u64> tally(u64 group);
  [[nodiscard]] u64 stage_end(u64 group) const {
    return lesser(stage_ends_[group], layout_.units_of(group).size());
  }
  [[nodiscard]] bool is_finished(u64 group) const;
  /// Those that are partly done, or have a surplus.
  [[nodiscard]] std::vector<u64> open_groups() const;
  void note_finished(u64 group);

  const Job& job_;
  const Layout& layout_;
  RangeSet done_;
  std::vector<RangeSet> surplus_;
  std::vector<u64> tallies_;
  std::vector<u64> stage_ends_;  // As StoredGroup::stage_end.
  RecordList records_;

  // Since the last snapshot.
  std::vector<u64> unsaved_groups_;
  u64 unsaved_words_ = 0;
  std::vector<Record> unsaved_records_;
  bool needs_new_journal_ = true;
  bool journal_fits_;
  u64 journal_records_ = 0;
};

}  // namespace furrow
