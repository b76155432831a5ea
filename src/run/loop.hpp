// The run loop. Every rank runs it.
#pragma once

#include "cluster/reducer.hpp"
#include "run/recorder.hpp"
#include "run/stop.hpp"
#include "run/team.hpp"

namespace furrow {

struct Loop {
  Cluster& cluster;
  const Layout& layout;
  Planner& planner;
  Team& team;
  Reducer& reducer;
  /// Where each rank's workers start among all the workers, then their number.
  std::vector<std::size_t> first_workers;
  // Rank 0 alone has these.
  Recorder* recorder;
  Deadline* deadline;

  /// Runs rounds until no unit is pending or a stop is asked for. Returns the signal that stopped it, or 0.
  int run();

 private:
  /// Gives every rank the job's parameters for `stages`, which rank 0 alone needs to know.
  void share_parameters(std::span<const Stage> stages);
};

}  // namespace furrow
