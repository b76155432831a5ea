// Opens a run that furrow 1.0 stored.
#pragma once

#include "run/task.hpp"

namespace furrow {

/// The job's identity as format 1 had it.
Json format_1_identity(const Json& job);

/// If `stored` is in format 1 and is `task`'s job, gives it what format 2 knows of that job, and a note that
/// nothing could be checked. Its tallies stay as they are.
void upgrade(Checkpoint& stored, const Task& task, const Path& directory);

/// After upgrade: whether `stored` has the task's options and the same bytes of input, and is another job
/// only because furrow 1.0 read or used them wrongly.
bool was_misread(const Checkpoint& stored, const Task& task, const Path& directory);

}  // namespace furrow
