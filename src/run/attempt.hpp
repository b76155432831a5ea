// Rank 0's side of one attempt at a run: it enters each round in the ledger, and has that committed and
// shown.
#pragma once

#include "run/committer.hpp"
#include "run/deadline.hpp"
#include "run/ending.hpp"
#include "run/loop.hpp"

namespace furrow {

/// While it lives, a run that is abandoned is marked as failed.
class Attempt final : public RoundKeeper {
 public:
  /// `stored` is the task's run in `directory`, if there is one. A run in memory has no directory.
  Attempt(const Context& context, const Task& task, std::unique_ptr<RunDirectory> directory,
          const std::optional<Checkpoint>& stored, Phases phases);
  ~Attempt() override { context_.cluster.on_abandon({}); }
  Attempt(const Attempt&) = delete;
  Attempt& operator=(const Attempt&) = delete;

  RunState& state() { return state_; }

  /// Starts the first save, after which the run can be resumed.
  void begin();
  /// Just before the first launch.
  void start_clock();
  /// `stop` is what Loop::run gave.
  void stop_clock(const std::optional<std::string>& stop);

  Orders orders() override;
  void commit_if_due() override;
  NextStages enter(const RoundTotal& round, std::span<const WorkReport> reports) override;

  Ending finish();
  void fail(const std::string& message);

 private:
  const Context& context_;
  std::unique_ptr<RunDirectory> directory_;
  RunState state_;
  std::optional<Committer> committer_;
  Phases phases_;

  std::optional<Deadline> deadline_;  // From the first launch on.
  Clock::time_point first_launch_;
  double items_left_at_start_ = 0;
};

/// Every rank calls it. If `steps` throws, rank 0's `attempt` is marked as failed, and all ranks throw.
void guarding(const Context& context, std::optional<Attempt>& attempt, const std::function<void()>& steps);

/// --resume-file, if it is given.
void leave_resume_file(const Context& context, const Path& directory);

}  // namespace furrow
