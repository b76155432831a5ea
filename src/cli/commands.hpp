// The program's commands.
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

// Every rank calls these.

/// A job's name, or resume.
ExitCode run_command(const Context& context);
void devices_command(const Context& context);

// One process calls these, with no MPI.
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

}  // namespace furrow
