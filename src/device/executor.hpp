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
  int slots;               ///< Launches that may be in flight at once.
  double launch_seconds;   ///< How long one should take.
  double loading_seconds;  ///< The most that the first may spend on loading the kernel.
  u64 width;               ///< The fewest units that keep the whole device busy.
};

/// Valid until the next call of the executor.
struct LaunchResult {
  std::span<const u64> tallies;  ///< One for each piece.
  std::span<const Record> records;
  bool overflowed;  ///< `records` holds only some of them.
  bool faulted;
};

class Executor {
 public:
  virtual ~Executor() = default;

  [[nodiscard]] virtual const ExecutorTraits& traits() const = 0;
  /// There are launch_pieces pieces at most.
  virtual void start(int slot, std::span<const Piece> pieces, const Record& cutoff) = 0;
  virtual LaunchResult finish(int slot) = 0;
};

/// Keeps a launch's pieces and tallies within 4 MB.
inline u64 launch_pieces(const Layout& layout) {
  return lesser(layout.groups(),
                greater<u64>(1, (u64{1} << 19) / (layout.tally_words() + sizeof(Piece) / sizeof(u64))));
}

/// More than the job keeps, so that a full buffer always tightens the cutoff.
inline u64 launch_records(const Layout& layout) {
  return greater<u64>(2 * layout.shape().max_records, 1 << 16);
}

/// The part of a Launch that is the same on any device.
inline Launch launch_over(const Layout& layout, std::span<const Piece> pieces, const Record& cutoff) {
  Launch launch{};
  launch.units = pieces.back().units_before + pieces.back().units;
  launch.piece_count = pieces.size();
  launch.first_piece = pieces.front();
  launch.host_pieces = pieces.data();
  launch.tally_words = layout.tally_words();
  launch.records.cutoff = cutoff;
  launch.records.capacity = launch_records(layout);
  return launch;
}

std::unique_ptr<Executor> make_cpu_executor(const DeviceSpec& device, const Job& job, const Layout& layout);
std::unique_ptr<Executor> make_gpu_executor(int gpu, const Job& job, const Layout& layout, LaunchShape shape);

}  // namespace furrow
