// The files that a run makes from its totals when it stops.
#pragma once

#include "report/console.hpp"
#include "store/run_directory.hpp"

namespace furrow {

/// results.csv, or results.partial.csv unless the job is `whole`, and the job's own files.
Preview write_results(RunDirectory& directory, const Job& job, const Shape& shape, const Totals& totals,
                      bool whole);

/// `config` is the content of job.json.
void write_report(RunDirectory& directory, const Job& job, const Totals& totals, const Json& summary,
                  const Json& config);

}  // namespace furrow
