// Rank 0's side of a run: it keeps the ledger, commits it, and writes the outputs.
#pragma once

#include <future>

#include "report/console.hpp"
#include "report/history.hpp"
#include "report/progress.hpp"
#include "run/ledger.hpp"
#include "run/task.hpp"
#include "store/run_directory.hpp"

namespace furrow {

struct Outcome {
  Json summary;
  Preview preview;
  bool passed;
  bool starts_over;  ///< A survey keeps nothing of a stopped attempt.
};

class Recorder {
 public:
  /// `stored` is what `directory` holds. Throws InputError if that is another job.
  Recorder(const Task& task, const Options::Files& files, RunDirectory& directory,
           std::optional<Checkpoint> stored);

  [[nodiscard]] const Ledger& ledger() const { return ledger_; }
  [[nodiscard]] RangeSet pending() const { return task_.scope() - ledger_.done(); }

  /// Takes in another part of the job, which shares no unit with what is here.
  void absorb(const Checkpoint& part);

  /// Makes the first commit of an attempt, or says that the result is stored if nothing is pending.
  void begin(const Crew& crew);
  /// Just before the first launch.
  void start_clock(double checkpoint_every, const std::string& progress_mode);
  void stop_clock() { progress_.reset(); }

  std::vector<Stage> add_round(const RoundTotal& round, std::span<const WorkReport> reports);
  /// Starts a commit in the background. It waits for the one before only if that has become too old.
  void commit_if_due();

  /// Commits, then writes the results and the summary.
  Outcome finish();
  /// Writes report.html again, and nothing else.
  void rewrite_report();
  /// Marks the last summary as failed, if the disk allows. Any thread may call it.
  void fail(const std::string& message);

 private:
  [[nodiscard]] double share_done() const;
  [[nodiscard]] double seconds_left() const;
  [[nodiscard]] Json summarise(const std::string& status);
  [[nodiscard]] Totals totals(std::span<const SurveyedDevice> devices);
  [[nodiscard]] Checkpoint take_checkpoint();
  void save_definition();
  void write_summary(const Json& summary);

  const Task& task_;
  const Options::Files& files_;
  RunDirectory& directory_;
  Definition definition_;
  Ledger ledger_;
  History history_;
  bool reused_ = false;
  bool definition_saved_ = false;

  double checkpoint_every_ = 0;
  Clock::time_point first_launch_;
  Clock::time_point last_commit_;
  u64 units_done_at_start_ = 0;
  double seconds_per_unit_ = 0;
  std::optional<Progress> progress_;

  std::timed_mutex summary_mutex_;
  Json last_summary_;
  bool failed_ = false;
  std::future<void> commit_;  // Last, so that it ends before what it uses.
};

}  // namespace furrow
