// Launches a job's kernel on one device and brings back what it gave.
#pragma once

#include <atomic>

#include "device/devices.hpp"
#include "work/layout.hpp"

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
  u64 fault;        ///< Its cause, or 0.
};

class Executor {
 public:
  virtual ~Executor() = default;

  [[nodiscard]] virtual const ExecutorTraits& traits() const = 0;
  /// Brings the device's copy up to date with the host's. No launch is under way.
  virtual void update_parameters(const RangeSet& changed) = 0;
  /// The pieces and their tallies fit in launch_room.
  virtual void start(int slot, std::span<const Piece> pieces, const Record& cutoff) = 0;
  virtual LaunchResult finish(int slot) = 0;
};

inline constexpr u64 piece_words = sizeof(Piece) / sizeof(u64);

/// The words that a launch's pieces and their tallies may take: 4 MB, or more if one tally needs it.
inline u64 launch_room(const Layout& layout) {
  constexpr u64 usual_words = u64{1} << 19;
  return greater(layout.most_words() + piece_words,
                 lesser(usual_words, layout.words() + layout.groups() * piece_words));
}

inline u64 most_launch_pieces(const Layout& layout) {
  return launch_room(layout) / (layout.fewest_words() + piece_words);
}

inline u64 most_launch_words(const Layout& layout) {
  return lesser(launch_room(layout), most_launch_pieces(layout) * layout.most_words());
}

/// In the tallies of a launch.
inline u64 words_of_pieces(const Layout& layout, std::span<const Piece> pieces) {
  return pieces.back().words_before + layout.words_of(pieces.back().first.group);
}

/// More than the job keeps, so that a full buffer always tightens the cutoff. A job that keeps none is
/// spared the megabytes, whose mapping would be much of a small run's time.
inline u64 launch_records(const Layout& layout) {
  const u64 kept = layout.shape().max_records;
  return kept == 0 ? 1 << 8 : greater<u64>(2 * kept, 1 << 16);
}

/// The part of a Launch that is the same on any device.
inline Launch launch_over(const Layout& layout, std::span<const Piece> pieces, const Record& cutoff) {
  Launch launch{};
  launch.units = pieces.back().units_before + pieces.back().units;
  launch.piece_count = pieces.size();
  launch.first_piece = pieces.front();
  launch.host_pieces = pieces.data();
  launch.tally_words = static_cast<u64>(layout.shape().tally_words);
  launch.records.cutoff = cutoff;
  launch.records.capacity = launch_records(layout);
  return launch;
}

/// `parameters` is the host's copy, which is zeros so far and outlives the executor. `answers` counts the
/// calls of Device::prepare.
std::unique_ptr<Executor> make_cpu_executor(const DeviceSpec& device, const Job& job, const Layout& layout,
                                            std::span<const double> parameters,
                                            std::atomic<u64>* answers = nullptr);
std::unique_ptr<Executor> make_gpu_executor(int gpu, const Job& job, const Layout& layout,
                                            std::span<const double> parameters, LaunchShape shape,
                                            std::atomic<u64>* answers = nullptr);

}  // namespace furrow
