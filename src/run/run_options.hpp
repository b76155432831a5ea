// The options that say how to run a job. They never change its result, and may differ between attempts.
#pragma once

#include <optional>

#include "device/executor.hpp"
#include "device/placement.hpp"
#include "furrow/options.hpp"

namespace furrow {

struct RunOptions {
  std::optional<std::string> out;
  std::optional<Shard> shard;
  bool fresh;
  DeviceRequest devices;
  LaunchShape launch;
  std::string reduce;
  std::optional<double> time_limit;
  double checkpoint_every;
  double watchdog;
  std::string progress;
  bool json;
  std::optional<std::string> resume_file;
  /// Those that a later attempt should repeat, as arguments.
  std::vector<std::string> repeatable;
};

const std::vector<Option>& run_option_declarations();

/// Takes the run options out of `given`. Throws InputError.
RunOptions take_run_options(Options::Given& given);

}  // namespace furrow
