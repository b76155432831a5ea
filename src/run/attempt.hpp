// One attempt at a job, from choosing the devices to printing the summary. Every rank calls it.
#pragma once

#include "cli/run_options.hpp"
#include "cluster/cluster.hpp"
#include "run/clock.hpp"
#include "run/task.hpp"

namespace furrow {

struct Invocation {
  std::string program;  ///< As it was typed.
  Clock::time_point started;
  bool by_directory;  ///< The command is `resume`.
};

ExitCode run_attempt(Cluster& cluster, Task& task, const Options::Files& files, const RunOptions& options,
                     const Invocation& invocation);

/// Gives every rank what each one sees.
std::vector<RankView> exchange_views(Cluster& cluster, const DeviceRequest& request);

struct Outcome;

/// Prints the summary and, for a run that has stopped, the command that resumes it.
ExitCode present(const Outcome& outcome, bool as_json, const std::string& program);

}  // namespace furrow
