// Runs a share of units on one device, in launches short enough to stop between.
#pragma once

#include <atomic>
#include <memory>

#include "device/executor.hpp"
#include "run/best_records.hpp"
#include "run/clock.hpp"
#include "run/planner.hpp"
#include "run/tally_list.hpp"

namespace furrow {

/// What a worker got from the front of its share.
struct Harvest {
  WorkReport report;
  TallyList tallies;
  BestRecords records;
};

class Worker {
 public:
  /// `launches` counts up as they finish, for the watchdog.
  Worker(std::unique_ptr<Executor> executor, const Layout& layout, std::atomic<u64>& launches);

  /// The hash of what the probe units give here, or 0 if the job has none.
  u64 probe();

  /// Measures the speed on units whose results are thrown away.
  WorkerSpeed warm_up(std::span<const Range> units);

  void update_parameters(const RangeSet& changed) { executor_->update_parameters(changed); }

  /// Makes one launch at least, and then more until the share or the time runs out or `halt` says so.
  Harvest work(std::span<const Range> share, double seconds, const Record& cutoff,
               const std::function<bool()>& halt);

 private:
  struct Flight {
    int slot;
    std::vector<Range> ranges;
    std::vector<Piece> pieces;
    double effort;

    [[nodiscard]] u64 units() const { return pieces.back().units_before + pieces.back().units; }
    [[nodiscard]] Range span() const { return {ranges.front().begin, ranges.back().end}; }
  };

  [[nodiscard]] double speed() const { return recent_effort_ / recent_seconds_; }
  std::vector<Range> next_launch(RangeCursor& share, double seconds) const;
  Flight start(int slot, std::vector<Range> ranges, const Harvest& harvest);
  void finish(const Flight& flight, Harvest& harvest);
  void repeat_in_parts(const Flight& flight, std::span<const Record> sample, Harvest& harvest);

  std::unique_ptr<Executor> executor_;
  const Layout& layout_;
  std::atomic<u64>& launches_;
  // Both halve at each launch, so that their ratio follows a device that slows.
  double recent_effort_ = 0;
  double recent_seconds_ = 1e-9;
};

}  // namespace furrow
