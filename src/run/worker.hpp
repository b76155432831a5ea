// Runs a share of units on one device, in launches short enough to stop between.
#pragma once

#include <atomic>
#include <memory>

#include "base/clock.hpp"
#include "device/executor.hpp"
#include "work/best_records.hpp"
#include "work/planner.hpp"
#include "work/tally_list.hpp"

namespace furrow {

/// What a worker got from the front of its share.
struct WorkResult {
  WorkReport report;
  TallyList tallies;
  BestRecords records;
};

class Worker {
 public:
  /// `launches` counts up as they finish, for the watchdog.
  Worker(std::unique_ptr<Executor> executor, const Layout& layout, std::atomic<u64>& launches);

  /// The hash of what the units give here. 0 only if there are none.
  u64 probe(const RangeSet& units);

  /// Measures the speed on units whose results are thrown away.
  WorkerSpeed warm_up(std::span<const Range> units);

  void update_parameters(const RangeSet& changed) { executor_->update_parameters(changed); }

  /// Makes one launch at least, and then more until the share or the time runs out or `halt` says so.
  WorkResult work(std::span<const Range> share, double seconds, const Record& cutoff,
                  const std::function<bool()>& halt);

 private:
  struct StartedLaunch {
    int slot;
    std::vector<Range> ranges;
    std::vector<Piece> pieces;
    double effort;

    [[nodiscard]] u64 units() const { return pieces.back().units_before + pieces.back().units; }
    [[nodiscard]] Range span() const { return {ranges.front().begin, ranges.back().end}; }
  };

  [[nodiscard]] double speed() const { return recent_effort_ / recent_seconds_; }
  std::vector<Range> next_launch(RangeCursor& share, double seconds) const;
  StartedLaunch start(int slot, std::vector<Range> ranges, const WorkResult& so_far);
  void finish(const StartedLaunch& launch, WorkResult& so_far);
  void repeat_in_parts(const StartedLaunch& launch, std::span<const Record> sample, WorkResult& so_far);

  std::unique_ptr<Executor> executor_;
  const Layout& layout_;
  std::atomic<u64>& launches_;
  // Both halve at each launch, so that their ratio follows a device that slows.
  double recent_effort_ = 0;
  double recent_seconds_ = 1e-9;
};

}  // namespace furrow
