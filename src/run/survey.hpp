// Runs a job that measures devices: each does its own group of units, once, and all at the same time.
#pragma once

#include "cli/run_options.hpp"
#include "cluster/cluster.hpp"
#include "run/recorder.hpp"

namespace furrow {

/// A table of the devices with their numbers.
std::string list_devices(Crew crew);

/// Makes each rank's CPU threads one worker, and keeps only the device with `number`, unless that is 0.
void choose_devices(Crew& crew, u64 number);

/// Rank 0 alone has a recorder.
void run_survey(Cluster& cluster, const Task& task, const RunOptions& options, const Crew& crew,
                Recorder* recorder);

}  // namespace furrow
