// The workers of one rank, each on a thread of its own and watched for silence.
#pragma once

#include <deque>
#include <optional>

#include "cluster/cluster.hpp"
#include "run/parameters.hpp"
#include "run/worker.hpp"
#include "run/worker_thread.hpp"

namespace furrow {

class Team {
 public:
  /// A launch that takes longer than `watchdog` seconds ends the run.
  Team(Cluster& cluster, const std::vector<DeviceSpec>& devices, double watchdog);

  void load(const Job& job, const Layout& layout, LaunchShape shape);
  /// What the probe units give on each worker.
  std::vector<u64> probe();
  /// Measures each worker's speed on `units`.
  std::vector<WorkerSpeed> warm_up(std::span<const Range> units);

  /// Changes reach the devices at the start of the next `work`.
  Parameters& parameters() { return parameters_; }

  /// `shares` has one entry for each of this rank's workers. The calling thread runs `meanwhile`.
  std::vector<Harvest> work(std::span<const std::vector<Range>> shares, double seconds, const Record& cutoff,
                            const std::function<void()>& meanwhile = {});

 private:
  struct Member {
    DeviceSpec device;
    std::atomic<u64> launches = 0;
    std::optional<Worker> worker{};
    WorkerThread thread{};
  };

  /// Returns when all have ended.
  void watch(std::span<const std::future<void>> futures, double patience);
  template <class Task>
  auto on_every_worker(double patience, const Task& task, const std::function<void()>& meanwhile = {});

  Cluster& cluster_;
  Parameters parameters_{0};
  std::deque<Member> members_;
  double watchdog_;
  std::atomic<bool> failed_ = false;
};

}  // namespace furrow
