// The calls of furrow/run.hpp, on a cluster that the caller has made. Their failures are SharedFailures,
// until with_cluster gives them their public types.
#pragma once

#include "base/default_arithmetic.hpp"
#include "base/json.hpp"
#include "run/context.hpp"
#include "store/file.hpp"

namespace furrow {

/// Makes the cluster and the context for one call. `on_fatal` is the Cluster's.
template <class Call>
auto with_cluster(const Request& request, std::optional<Communicator> ranks, const Call& call,
                  std::function<void(const Fatal&)> on_fatal = {}) {
  const Clock::time_point started = Clock::now();
  const DefaultArithmetic arithmetic;
  Cluster cluster(ranks, std::move(on_fatal));
  try {
    Context context(cluster, request, started);
    return call(context);
  } catch (const SharedFailure& failure) {
    if (failure.is_of_input()) throw InputError(failure.what());
    throw std::runtime_error(failure.what());
  } catch (const std::exception& error) {
    if (cluster.size() == 1) throw;
    cluster.abandon(error.what());
  }
}

/// Every rank calls it. It goes on with the run in `resumed`, or else runs the first of `jobs`.
Outcome run_request(Context& context, const std::vector<JobType>& jobs, const std::optional<Path>& resumed);

// The cluster of these is one process.

std::vector<std::string> split_run(const Context& context, const std::vector<JobType>& jobs,
                                   const Path& directory, u64 count);
Outcome merge_runs(Context& context, const std::vector<JobType>& jobs, const std::vector<std::string>& named);
Json status_of_directory(const std::vector<JobType>& jobs, const Path& directory);
void redraw_report(const Context& context, const std::vector<JobType>& jobs, const Path& path);

}  // namespace furrow
