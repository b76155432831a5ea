// Where an attempt's time went, by rank 0's clock.
#pragma once

#include <utility>

#include "base/clock.hpp"
#include "base/json.hpp"

namespace furrow {

class Phases {
 public:
  explicit Phases(Clock::time_point start = Clock::now()) : last_end_(start) {}

  /// Counts the time since the last phase ended towards this one.
  void end(const std::string& phase) {
    const Clock::time_point start = std::exchange(last_end_, Clock::now());
    seconds_[phase] = seconds_.value(phase, 0.0) + Seconds(last_end_ - start).count();
  }

  /// `run.phases` in summary.json.
  [[nodiscard]] const Json& seconds() const { return seconds_; }

 private:
  Clock::time_point last_end_;
  Json seconds_ = Json::object();
};

}  // namespace furrow
