// The rows and the files that a run makes from its totals when it stops.
#pragma once

#include "report/console.hpp"
#include "run/task.hpp"
#include "store/run_directory.hpp"

namespace furrow {

/// Where the file with that name goes. Null: it is not wanted.
using FileOpener = std::function<TextWriter(std::string_view name)>;

/// Fills `results`, and writes results.csv and the job's own files. Gives up, and returns false, if a long
/// list of rows takes more than `patience` seconds.
bool make_results(const Task& task, const Totals& totals, const FileOpener& open, Results& results,
                  double patience = INFINITY);

/// The same into `batch`, under their partial names unless the job is `whole`. A file that is there under its
/// final name is kept.
bool write_results(RunDirectory& directory, RunDirectory::Batch& batch, const Task& task,
                   const Totals& totals, bool whole, Results& results, double patience = INFINITY);

std::vector<std::vector<Value>> first_rows_of(const Job& job, const Totals& totals, u64 most);

/// Fills `results` from the file that a run has written, with no job to ask.
Results stored_results(const Path& directory, Results results);

}  // namespace furrow
