#include <spdlog/spdlog.h>

#include "cli/commands.hpp"
#include "cli/config.hpp"
#include "report/format.hpp"
#include "run/format_1.hpp"
#include "run/older_version.hpp"
#include "run/recorder.hpp"

namespace furrow {
namespace {

/// Only its own version can read such a run's tallies, so the report has the rows that it wrote.
void draw_older_run(RunDirectory& directory, const Definition& stored, const Task& task) {
  std::optional<Json> summary = read_summary(directory.path());
  if (!summary) throw InputError("an earlier furrow began this run and left no summary; resume it first");
  if (const std::string corrections = describe_corrections(stored, task);
      summary->at("status") == "complete" && !corrections.empty()) {
    spdlog::warn("{}", corrections);
    (*summary)["run"]["notes"]["corrections"] = corrections;
  }
  spdlog::info(
      "an earlier furrow stored this run, so the report has its results, but not the job's own plots");
  write_plain_report(directory, *summary, stored.config);
}

/// Throws InputError if this program cannot make the stored job again.
void draw_with_job(const Context& context, RunDirectory& directory, Checkpoint stored) {
  StoredJob job(context, directory.path(), stored.definition, stored.definition.shard);
  upgrade(stored, job.task, directory.path());
  if (needs_migration(stored.definition, job.task))
    return draw_older_run(directory, stored.definition, job.task);
  if (const std::string difference =
          describe_difference(renamed(stored.definition, job.task), job.task.definition);
      !difference.empty())
    throw InputError(difference);
  if (job.task.layout.shape().survey) job.task.survey(stored.history.at("workers").size());
  Recorder(job.task, job.files, directory, std::move(stored)).rewrite_report();
}

}  // namespace

void report_command(const Context& context) {
  const Path path = context.line.directories.front();
  const Json config = read_run(path).checkpoint.definition.config;
  job_of(config, context.jobs, path);
  as_user_input([&] {
    RunDirectory directory(path);
    try {
      draw_with_job(context, directory, directory.load().value());
    } catch (const InputError& refusal) {
      const std::optional<Json> summary = read_summary(path);
      if (!summary) throw;
      spdlog::warn("the report has the stored results, but not the job's own plots: {}",
                   printable(refusal.what(), "\n"));
      write_plain_report(directory, *summary, config);
    }
  });
  print((path / report_name).string() + "\n");
}

}  // namespace furrow
