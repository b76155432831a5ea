// The workers of one rank, each on a thread of its own and watched for silence.
#pragma once

#include <future>

#include "run/context.hpp"
#include "run/task.hpp"
#include "run/worker.hpp"
#include "work/parameters.hpp"

namespace furrow {

/// A launch that outlasts --watchdog makes the call throw. Its thread cannot be ended, so that thread, and
/// all that it may yet touch, are freed only if the launch does end.
class Workers {
 public:
  Workers(const Context& context, std::shared_ptr<const Task> task);
  ~Workers();
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;

  /// Loads the job's kernel on each device.
  void load();
  /// The hash of what the units give on each worker.
  std::vector<u64> probe(const RangeSet& units);
  /// Measures each worker's speed on `units`.
  std::vector<WorkerSpeed> warm_up(std::vector<Range> units);

  /// Changes reach the devices at the start of the next `work`.
  Parameters& parameters();

  /// `shares` has one entry for each of this rank's workers. The calling thread runs `meanwhile`.
  std::vector<WorkResult> work(std::span<const std::vector<Range>> shares, double seconds,
                               const Record& cutoff, const std::function<void()>& meanwhile = {});

 private:
  struct Member;
  struct State;

  /// Returns when all have ended.
  void watch(std::span<const std::future<void>> futures, double patience);
  template <class Step>
  auto on_every_worker(double patience, Step step, const std::function<void()>& meanwhile = {});

  const Context& context_;
  std::unique_ptr<State> state_;
  bool is_stuck_ = false;
};

}  // namespace furrow
