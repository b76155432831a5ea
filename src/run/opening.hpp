// Decides what an attempt does with what its directory holds.
#pragma once

#include "run/run_options.hpp"
#include "run/task.hpp"
#include "store/run_directory.hpp"

namespace furrow {

/// Where the task runs.
Path directory_of(const Task& task, const RunOptions& options);

/// Throws InputError, with what differs, unless the directory's run is the task's.
void check_same_job(const Definition& stored, const Task& task, const Path& directory);

/// The work that the task goes on from, if there is any. A run that must make way is set aside. Throws
/// InputError if the directory holds another job, or a file that the run would overwrite.
std::optional<Checkpoint> open_run(RunDirectory& directory, const Task& task, bool fresh);

/// The same for a survey, which never goes on from an earlier one.
void open_survey(RunDirectory& directory, const Task& task, bool fresh);

/// Throws InputError if a file is there that the run would overwrite. `stored` is the directory's run, or
/// null.
void make_way_for_outputs(const RunDirectory& directory, const Task& task, const Checkpoint* stored);

/// Removes all that describes the stored run but its checkpoint, which the next commit then replaces in one
/// step. A kill before that leaves it to resume. It is set aside whole first, if it is whole or `keeps_copy`.
void clear_for_successor(RunDirectory& directory, const Checkpoint& stored, const Task& task,
                         bool keeps_copy);

/// results.csv and the job's own files.
std::vector<std::string> final_names(const Shape& shape);

}  // namespace furrow
