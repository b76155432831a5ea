// Launches a job's kernel on one device and brings back what it gave.
#pragma once

#include "device/devices.hpp"
#include "run/layout.hpp"

namespace furrow {

struct LaunchShape {
  int threads;
  u64 blocks_per_sm;  ///< 0: as many blocks as the launch needs.
};

struct ExecutorTraits {
  int slots;              ///< Launches that may be in flight at once.
  double launch_seconds;  ///< How long one should take.
  u64 width;              ///< The fewest units that keep the whole device busy.
};

/// Valid until the next call of the executor.
struct LaunchResult {
  std::span<const u64> tallies;
  std::span<const Record> records;
  bool overflowed;  ///< `records` holds only some of them.
  bool faulted;
};

class Executor {
 public:
  virtual ~Executor() = default;

  [[nodiscard]] virtual const ExecutorTraits& traits() const = 0;
  /// `units` touch no more than launch_groups groups.
  virtual void start(int slot, Range units, const Record& cutoff) = 0;
  virtual LaunchResult finish(int slot) = 0;
};

/// Keeps a launch's tallies within 4 MB.
inline u64 launch_groups(const Layout& layout) {
  return lesser(layout.groups(), greater<u64>(1, (u64{1} << 19) / layout.tally_words()));
}

/// More than the job keeps, so that a full buffer always tightens the cutoff.
inline u64 launch_records(const Layout& layout) {
  return greater<u64>(2 * layout.shape().max_records, 1 << 16);
}

/// The part of a Launch that is the same on any device.
inline Launch launch_over(const Layout& layout, Range units, const Record& cutoff) {
  const Range groups = layout.groups_of(units);
  Launch launch{};
  launch.first_unit = units.begin;
  launch.units = units.size();
  launch.first_group = groups.begin;
  launch.groups = groups.size();
  launch.host_group_starts = layout.group_starts().data();
  launch.tally_words = layout.tally_words();
  launch.records.cutoff = cutoff;
  launch.records.capacity = launch_records(layout);
  return launch;
}

std::unique_ptr<Executor> make_cpu_executor(const DeviceSpec& device, const Job& job, const Layout& layout);
std::unique_ptr<Executor> make_gpu_executor(int gpu, const Job& job, const Layout& layout, LaunchShape shape);

}  // namespace furrow
