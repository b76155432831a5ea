// One call of the runner from Python, on all ranks. Nothing here touches a Python object.
#pragma once

#include "python/stop_signals.hpp"
#include "python/stored_run.hpp"

namespace furrow::binding {

/// The same on every rank.
struct Answer {
  StoredRun run{};
  bool has_passed = true;
  bool is_at_time_limit = false;     ///< The one among the options, and not Slurm's.
  std::vector<std::string> paths{};  ///< Of the parts, or of the report.
  int signal = 0;                    ///< One that some rank has received.
};

struct Call {
  std::vector<JobType> jobs{};
  Request request{};  ///< Without a communicator, all the launcher's ranks make the call.
  Catching catching = Catching::nothing;
  Stop stop{};

  /// Of the first job.
  Answer run();
  Answer resume(const std::string& directory);

  // Rank 0 does these for all.

  Answer split(const std::string& directory, u64 count);
  Answer merge(const std::vector<std::string>& directories);
  Answer report(const std::string& directory);
};

}  // namespace furrow::binding
