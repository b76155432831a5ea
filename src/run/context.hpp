// What all the steps of one call of the library share.
#pragma once

#include "base/clock.hpp"
#include "base/log.hpp"
#include "cluster/cluster.hpp"
#include "run/run_options.hpp"

namespace furrow {

struct Context {
  /// With the request's own run options, until the job's are known. Throws InputError on all ranks.
  Context(Cluster& ranks, const Request& asked, Clock::time_point start);

  Cluster& cluster;
  const Request& request;
  Clock::time_point started;
  Log log;  ///< Only rank 0's says anything.
  const Stop* stop;
  RunOptions options{};
  Placement placement{};
  /// Options beneath the request's and its --config. Of these, `resume` takes only how to run.
  Options::Given presets{};

  /// Fills in the placement. Every rank calls it.
  void find_devices();
  /// This rank's.
  [[nodiscard]] const std::vector<DeviceSpec>& devices() const {
    return placement.workers[static_cast<std::size_t>(cluster.rank())];
  }
};

}  // namespace furrow
