// Shows how far a run has come: a bar on a terminal, or a line now and then in a log.
#pragma once

#include "base/clock.hpp"
#include "furrow/run.hpp"

namespace furrow {

class ProgressBar {
 public:
  void show(const Progress& progress);

 private:
  std::string style_;  // Empty until the first round has ended.
  Clock::time_point start_;
  double next_bar_ = 0;
  double next_line_ = 1;
};

}  // namespace furrow
