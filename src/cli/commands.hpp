// The program's commands. Every rank calls the one that the command line names.
#pragma once

#include "cli/command_line.hpp"
#include "run/attempt.hpp"

namespace furrow {

struct Context {
  Cluster& cluster;
  const std::vector<JobType>& jobs;
  const CommandLine& line;
  Invocation invocation;
};

/// A job's name, or resume.
ExitCode run_command(const Context& context);
void devices_command(const Context& context);

// Rank 0 alone calls these.
void status_command(const Context& context);
ExitCode merge_command(const Context& context);
void report_command(const Context& context);

/// The job of a stored run, made again from its options and inputs.
struct StoredJob {
  /// Throws InputError.
  StoredJob(const Context& context, const Path& directory, const Definition& definition, Shard shard);

  const JobType& type;
  Options::Given given;
  Options::Files files;
  Task task;
};

/// The newest sound checkpoint of a run that this process does not write. Throws InputError if there is none.
LoadedCheckpoint read_run(const Path& directory);

}  // namespace furrow
