// The calls of furrow/run.hpp, on a cluster that the caller has made. Their failures are SharedFailures.
#pragma once

#include "base/json.hpp"
#include "run/context.hpp"
#include "store/file.hpp"

namespace furrow {

/// Every rank calls it. It goes on with the run in `resumed`, or else runs the first of `jobs`.
Outcome run_request(Context& context, const std::vector<JobType>& jobs, const std::optional<Path>& resumed);

// The cluster of these is one process.

std::vector<std::string> split_run(const Context& context, const std::vector<JobType>& jobs,
                                   const Path& directory, u64 count);
Outcome merge_runs(Context& context, const std::vector<JobType>& jobs, const std::vector<std::string>& named);
Json status_of_directory(const std::vector<JobType>& jobs, const Path& directory);
void redraw_report(const Context& context, const std::vector<JobType>& jobs, const Path& path);

}  // namespace furrow
