// A run's report.html.
#pragma once

#include "furrow/job.hpp"
#include "store/run_directory.hpp"

namespace furrow {

/// The job's own, and the start of its results.
std::vector<Exhibit> exhibits_of(const Job& job, const Totals& totals);

/// `config` is the content of job.json.
void write_report(RunDirectory& directory, std::vector<Exhibit> exhibits, const Json& summary,
                  const Json& config);
/// The same from the directory's results alone, for a job that cannot be made again.
void write_plain_report(RunDirectory& directory, const Json& summary, const Json& config);

}  // namespace furrow
