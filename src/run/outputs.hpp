// The files that a run makes from its totals when it stops.
#pragma once

#include "report/console.hpp"
#include "store/run_directory.hpp"

namespace furrow {

struct Outcome {
  Json summary;
  Preview preview;
  bool passed = true;
  bool starts_over = false;  ///< A survey keeps nothing of a stopped attempt.
};

/// Adds results.csv and the job's own files to `batch`, under their partial names unless the job is `whole`.
/// A file that is there under its final name is kept. Adds none, and returns nothing, if a long list of rows
/// takes more than `patience` seconds.
std::optional<Preview> write_results(RunDirectory& directory, RunDirectory::Batch& batch, const Job& job,
                                     const Shape& shape, const Totals& totals, bool whole, double patience);

/// The job's own, and the start of its results.
std::vector<Exhibit> exhibits_of(const Job& job, const Totals& totals);

/// `config` is the content of job.json.
void write_report(RunDirectory& directory, std::vector<Exhibit> exhibits, const Json& summary,
                  const Json& config);
/// The same from the directory's results alone, for a job that cannot be made again.
void write_plain_report(RunDirectory& directory, const Json& summary, const Json& config);

}  // namespace furrow
