// When to save and stop: at --time-limit, or before a Slurm allocation ends.
#pragma once

#include <optional>
#include <string>

#include "base/clock.hpp"

namespace furrow {

class Deadline {
 public:
  /// The earlier of `time_limit` seconds after `start`, and a little before Slurm's end time.
  Deadline(Clock::time_point start, std::optional<double> time_limit);

  /// Infinite if there is no deadline. When Slurm's has come it asks again, since a limit can be raised.
  [[nodiscard]] double seconds_left();
  [[nodiscard]] std::string reason() const {
    return limit_ <= slurm_limit_ ? "--time-limit" : "Slurm's time limit";
  }

 private:
  void stop_before(double slurm_end);

  Clock::time_point start_;
  // In seconds from the start.
  double limit_;
  double slurm_limit_;
  double slurm_end_ = 0;  // In seconds since 1970.
};

}  // namespace furrow
