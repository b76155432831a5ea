// Rank 0's side of a run: it keeps the ledger, commits it, and writes the outputs.
#pragma once

#include "report/history.hpp"
#include "report/phases.hpp"
#include "report/progress.hpp"
#include "run/ledger.hpp"
#include "run/outputs.hpp"
#include "run/saver.hpp"
#include "run/task.hpp"

namespace furrow {

class Recorder {
 public:
  /// `stored` is the task's run in `directory`, if there is one.
  Recorder(const Task& task, const Options::Files& files, RunDirectory& directory,
           std::optional<Checkpoint> stored, double checkpoint_every = INFINITY, Phases phases = Phases());

  [[nodiscard]] const Ledger& ledger() const { return ledger_; }
  [[nodiscard]] RangeSet pending() const { return task_.scope() - ledger_.done(); }
  /// The hash of what the probe units gave. 0 until they have run.
  [[nodiscard]] u64 probe() const { return probe_; }
  void set_probe(u64 probe) { probe_ = probe; }

  /// Takes in another part of the job, which shares no unit with what is here.
  void absorb(const Checkpoint& part);

  /// Starts the first save of an attempt, after which the run can be resumed and `when_saved` is called.
  void begin(const Crew& crew, const std::function<void()>& when_saved);
  /// Just before the first launch.
  void start_clock(const std::string& progress_mode);
  void stop_clock();

  std::vector<Stage> add_round(const RoundTotal& round, std::span<const WorkReport> reports);
  /// Starts a commit in the background. It never waits for the one before.
  void commit_if_due();

  /// Commits, and writes the results, the report and the summary. A run that is stopped leaves out the first
  /// two if its rows take more than `patience` seconds.
  Outcome finish(double patience = INFINITY);
  /// Writes report.html again, and an unfinished run's results so far.
  void rewrite_report();
  /// Marks the last summary as failed, if the disk allows. Any thread may call it.
  void fail(const std::string& message);

 private:
  [[nodiscard]] bool is_whole() const { return ledger_.done().size() == task_.layout.units(); }
  [[nodiscard]] double share_done() const;
  [[nodiscard]] double seconds_left() const;
  [[nodiscard]] Json summarise(const std::string& status, const std::optional<Totals>& totals) const;
  [[nodiscard]] std::optional<Totals> quick_totals() const;
  [[nodiscard]] Totals totals(std::span<const SurveyedDevice> devices);
  void start_commit(const std::optional<Totals>& totals, std::function<void()> when_saved = {});
  void write_summary(const Json& summary);

  const Task& task_;
  const Options::Files& files_;
  RunDirectory& directory_;
  Definition definition_;
  Ledger ledger_;
  History history_;
  Phases phases_;
  u64 probe_;
  bool definition_saved_ = false;
  bool has_computed_ = false;

  Clock::time_point first_launch_;
  u64 units_done_at_start_ = 0;
  double seconds_per_unit_ = 0;
  std::optional<Progress> progress_;

  std::timed_mutex summary_mutex_;
  Json last_summary_;
  bool failed_ = false;
  Saver saver_;  // Last, so that its save ends before what that uses.
};

}  // namespace furrow
