// The two ways in which a task is run. Every rank calls them.
#pragma once

#include "report/phases.hpp"
#include "run/context.hpp"
#include "run/task.hpp"

namespace furrow {

/// Shares the units among all the workers, round by round. `by_directory`: the user has named a run, not a
/// job.
Outcome drive_job(Context& context, const std::shared_ptr<Task>& task, bool by_directory, Phases phases);

/// For a job that measures devices: each does its own group of units, once, and all at the same time.
Outcome drive_survey(Context& context, const std::shared_ptr<Task>& task, Survey survey, Phases phases);

}  // namespace furrow
