// What Python's Run is made of: copies, so that it stays as it is when its directory grows or goes.
#pragma once

#include "base/json.hpp"
#include "furrow/run.hpp"

namespace furrow::binding {

struct StoredRun {
  std::string summary{};  ///< The text of summary.json.
  /// results.csv and the job's own files, by their final names even if they are partial.
  std::map<std::string, std::string> files{};
};

/// It needs no job, and changes nothing.
StoredRun read_stored_run(const std::string& directory);

/// On the rank that wrote it.
StoredRun stored_run_of(const Outcome& outcome);

}  // namespace furrow::binding
