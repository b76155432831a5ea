// A run that is finished. It is only read, unless its results have been deleted.
#pragma once

#include "run/ending.hpp"
#include "run/task.hpp"

namespace furrow {

struct FinishedRun {
  Ending ending;
  u64 probe;  ///< 0 if it has none, or none that this build could match.
};

/// Nothing unless `stored`, the directory's run, is finished and is no health check. Throws InputError if it
/// is another job. With `by_directory` the user has named the run and not the job, and gets it whatever this
/// build would compute.
std::optional<FinishedRun> find_finished(const Context& context, const Path& directory, Checkpoint stored,
                                         const Task& task, bool by_directory);

/// What a finished run's own files say, with no job to ask.
Ending stored_ending(const Context& context, const Path& directory, Json summary);

}  // namespace furrow
