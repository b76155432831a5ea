// A run that is finished. It is only read, unless its results have been deleted.
#pragma once

#include "run/outputs.hpp"
#include "run/task.hpp"

namespace furrow {

struct FinishedRun {
  Outcome outcome;
  u64 probe;  ///< 0 if it has none, or none that this build could match.
};

/// Nothing unless the directory holds a finished run, which is no health check. Throws InputError if that is
/// another job. With `by_directory` the user has named the run and not the job, and gets it whatever this
/// build would compute.
std::optional<FinishedRun> find_finished(const Path& directory, const Task& task, const Options::Files& files,
                                         bool by_directory);

/// What a finished run's own files say, with no job to ask.
Outcome stored_outcome(const Path& directory, Json summary);

}  // namespace furrow
