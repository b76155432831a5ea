// Writes a stored run's report again, and an unfinished one's results so far.
#include "run/calls.hpp"
#include "run/config.hpp"
#include "run/format_1.hpp"
#include "run/older_version.hpp"
#include "run/outputs.hpp"
#include "run/report_file.hpp"
#include "run/run_state.hpp"

namespace furrow {
namespace {

/// Only its own version can read such a run's tallies, so the report has the rows that it wrote.
void draw_older_run(RunDirectory& directory, const Definition& stored, const Task& task) {
  std::optional<Json> summary = read_summary(directory.path());
  if (!summary) throw InputError("an earlier furrow began this run and left no summary; resume it first");
  if (const std::string corrections = describe_corrections(stored, task);
      summary->at("status") == "complete" && !corrections.empty()) {
    directory.log().warn("{}", corrections);
    (*summary)["run"]["notes"]["corrections"] = corrections;
  }
  directory.log().info(
      "an earlier furrow stored this run, so the report has its results, but not the job's own plots");
  write_plain_report(directory, *summary, stored.config);
}

void draw_from_tallies(RunDirectory& directory, const Task& task, const Checkpoint& stored) {
  RunState state(task, directory.path(), stored);
  if (!state.ledger.surplus().empty())
    throw InputError("its parts overlapped, so it has no result until it is resumed");
  const std::vector<SurveyedDevice> devices = state.history.surveyed_devices();
  Totals totals = state.ledger.tallies_and_records();
  totals.devices = devices;
  Json summary = read_summary(directory.path()).value_or(Json());
  if (summary.is_null() || summary.at("status") == "running")
    summary = state.summary("stopped", task.job->summarise(totals));
  if (summary.at("status") != "complete" && state.units_left() > 0) {
    summary["result"] = json_of(task.job->summarise(totals));
    RunDirectory::Batch batch;
    Results results;
    write_results(directory, batch, task, totals, false, results);
    directory.publish(batch);
  }
  write_report(directory, exhibits_of(*task.job, totals), summary, stored.definition.config);
}

/// Throws InputError if this program cannot make the stored job again.
void draw_with_job(const std::vector<JobType>& jobs, RunDirectory& directory, Checkpoint stored) {
  const std::shared_ptr<Task> task = stored_task(jobs, directory.path(), stored.definition);
  upgrade(stored, *task, directory.path());
  if (needs_migration(stored.definition, *task)) return draw_older_run(directory, stored.definition, *task);
  if (const std::string difference = describe_difference(renamed(stored.definition, *task), task->definition);
      !difference.empty())
    throw InputError(difference);
  if (task->layout.shape().survey) task->lay_out_survey(stored.history.at("workers").size());
  draw_from_tallies(directory, *task, stored);
}

}  // namespace

void redraw_report(const Context& context, const std::vector<JobType>& jobs, const Path& path) {
  const Json config = read_run(path, Reading::without_journal).checkpoint.definition.config;
  job_of(config, jobs, path);
  RunDirectory directory(path, context.log);
  try {
    draw_with_job(jobs, directory, directory.load().value());
  } catch (const InputError& refusal) {
    const std::optional<Json> summary = read_summary(path);
    if (!summary) throw;
    context.log.warn("the report has the stored results, but not the job's own plots: {}",
                     printable(refusal.what(), "\n"));
    write_plain_report(directory, *summary, config);
  }
}

}  // namespace furrow
