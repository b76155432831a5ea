// Carries the work of a job's older version over to today's.
#pragma once

#include "run/task.hpp"
#include "store/run_directory.hpp"

namespace furrow {

struct Converted {
  Checkpoint checkpoint;  ///< Of the task's job, with notes on what became of the work.
  // Of the groups that had work.
  u64 kept = 0;
  u64 dropped = 0;
  bool is_exact = false;  ///< As Migration::is_exact.
};

/// The stored run as the task's job, with no work.
Checkpoint emptied(const Checkpoint& stored, const Task& task);

/// For a run that needs a migration. A group is dropped unless all of its work lies in the task's scope.
Converted convert(const Checkpoint& stored, const Task& task);
void warn_of_dropped(const Converted& converted, const Task& task, const Log& log);

/// Puts the converted run in the place of the directory's, and returns it. If any work is dropped, the old
/// run is set aside whole first. A kill at any moment leaves the one or the other to resume.
Checkpoint migrate(RunDirectory& directory, const Checkpoint& stored, const Task& task);

/// The same for a run of which nothing may be kept.
Checkpoint start_over(RunDirectory& directory, const Checkpoint& stored, const Task& task);

}  // namespace furrow
