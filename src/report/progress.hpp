// Shows how far a run has come: a bar on a terminal, or a line now and then in a log.
#pragma once

#include <string>

#include "run/clock.hpp"

namespace furrow {

class Progress {
 public:
  /// `mode` is the value of --progress.
  explicit Progress(std::string mode);
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  void show(double share_done, const std::string& rate, double seconds_left);

 private:
  std::string mode_;
  Clock::time_point start_ = Clock::now();
  double next_bar_ = 0;
  double next_line_ = 1;
};

}  // namespace furrow
