// Reasons to save and stop before the job is done: a signal, --time-limit, or the end of a Slurm allocation.
#pragma once

#include <optional>
#include <string>

#include "run/clock.hpp"

namespace furrow {

/// From now on INT, TERM, USR1 and USR2 ask for a stop. A second INT ends the process.
void catch_stop_signals();
/// Undoes that, for commands that have nothing to save.
void release_stop_signals();

/// The signal that has asked for a stop, or 0.
int stop_signal();
std::string signal_name(int signal);

class Deadline {
 public:
  /// The earlier of `time_limit` seconds after `start`, and a little before Slurm's end time.
  Deadline(Clock::time_point start, std::optional<double> time_limit);

  /// Infinite if there is no deadline.
  [[nodiscard]] double seconds_left() const { return seconds_ - seconds_since(start_); }
  [[nodiscard]] const std::string& reason() const { return reason_; }

 private:
  Clock::time_point start_;
  double seconds_;
  std::string reason_ = "--time-limit";
};

}  // namespace furrow
