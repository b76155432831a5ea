// Splits the command line. The values stay text: Options reads them.
#pragma once

#include "furrow/job.hpp"

namespace furrow {

struct CommandLine {
  enum class Command { print, run, resume, status, split, merge, report, devices };

  Command command = Command::print;
  std::string text{};            ///< For print: the help or the version.
  const JobType* job = nullptr;  ///< For run.
  std::vector<std::string> directories{};
  std::string parts{};  ///< For split: their number.
  Options::Given given{};
};

/// Throws InputError.
CommandLine parse_command_line(int argc, char** argv, const std::vector<JobType>& jobs);

}  // namespace furrow
