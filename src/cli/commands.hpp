// The program's commands: each makes a Request of its command line, and prints the Outcome.
#pragma once

#include "cli/command_line.hpp"
#include "cli/program.hpp"
#include "run/context.hpp"

namespace furrow {

enum ExitCode : int { exit_complete = 0, exit_failed = 1, exit_bad_input = 2, exit_stopped = 75 };

struct Invocation {
  std::string program;  ///< As it was typed.
  Clock::time_point started;
  const Stop* stop;
  const Presets& presets;
};

/// Every rank calls it.
ExitCode run_command(Cluster& cluster, const std::vector<JobType>& jobs, const CommandLine& line,
                     const Invocation& invocation);

/// What `devices` prints.
std::string devices_table(const Context& context);

}  // namespace furrow
