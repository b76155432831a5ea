// Rank 0's account of a job: which units are done, and the sum of what they gave.
#pragma once

#include "run/best_records.hpp"
#include "run/planner.hpp"
#include "run/tally_list.hpp"
#include "store/snapshot.hpp"

namespace furrow {

/// What one round finished, summed over the ranks.
struct RoundTotal {
  RangeSet units;
  TallyList tallies;  ///< Of the groups that `units` touch.
  std::vector<Record> records;
};

class Ledger {
 public:
  Ledger(const Job& job, const Layout& layout);

  /// With the units that a staged job found it did not need.
  [[nodiscard]] const RangeSet& done() const { return done_; }
  [[nodiscard]] const std::vector<u64>& stage_ends() const { return stage_ends_; }
  [[nodiscard]] const Record& cutoff() const { return records_.cutoff(); }
  [[nodiscard]] Totals tallies() const { return layout_.totals(tallies_); }
  [[nodiscard]] Totals tallies_and_records() { return layout_.totals(tallies_, records_.sorted()); }

  /// Returns the stages that begin because the round ended others.
  std::vector<Stage> add(const RoundTotal& round);
  /// Adds stored work, which shares no unit with what is here.
  void add(const Snapshot& stored);
  /// After adding the one stored run whose journal the next snapshots go on with.
  void extend_journal() { needs_new_journal_ = false; }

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
  [[nodiscard]] u64 ask_stage_end(u64 group, u64 done);
  [[nodiscard]] bool is_finished(u64 group) const { return done_.contains(layout_.units_of(group)); }
  /// Those that are partly done.
  [[nodiscard]] std::vector<u64> open_groups() const;
  /// Calls `visit` for 0 to `count`, on all cores if the job allows it. Each stands for another group.
  template <class Visit>
  void for_each_place(u64 count, const Visit& visit) const;

  const Job& job_;
  const Layout& layout_;
  RangeSet done_;
  std::vector<u64> tallies_;
  std::vector<u64> stage_ends_;
  BestRecords records_;

  // Since the last snapshot.
  std::vector<u64> unsaved_groups_;
  u64 unsaved_words_ = 0;
  std::vector<Record> unsaved_records_;
  bool needs_new_journal_ = true;
  u64 journal_records_ = 0;
};

}  // namespace furrow
