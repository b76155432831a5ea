#include "run/finished.hpp"

#include "run/format_1.hpp"
#include "run/older_version.hpp"
#include "run/opening.hpp"
#include "run/outputs.hpp"
#include "work/ledger.hpp"

namespace furrow {
namespace {

/// A shard's own files say little, so only its results count.
std::vector<Path> missing_results(const Path& directory, const Shape& shape, bool whole) {
  std::vector<Path> missing = {results_path(directory)};
  if (whole) {
    missing = {directory / results_name};
    for (const std::string& name : shape.files) missing.push_back(directory / name);
  }
  std::erase_if(missing, [](const Path& file) { return std::filesystem::exists(file); });
  return missing;
}

void restore_results(const Path& path, const Task& task, const Totals& totals, bool whole, const Log& log) {
  const std::vector<Path> missing = missing_results(path, task.layout.shape(), whole);
  if (missing.empty()) return;
  RunDirectory directory(path, log);
  RunDirectory::Batch batch;
  Results results;
  write_results(directory, batch, task, totals, whole, results);
  directory.publish(batch);
  for (const Path& file : missing) log.info("{} was missing, and is written again", file.string());
}

/// With the values that the job makes of its tallies.
Ending ending_from_tallies(const Context& context, const Path& directory, Json summary, const Task& task,
                           const Snapshot& progress) {
  Ledger ledger(*task.job, task.layout, progress);
  const Totals totals = ledger.tallies_and_records();
  const bool whole = ledger.done().size() == task.layout.units();
  restore_results(directory, task, totals, whole, context.log);
  Ending ending = stored_ending(context, directory, std::move(summary));
  ending.results.display = task.job->display(totals);
  ending.passed = !whole || task.job->passed(totals);
  ending.result = task.job->summarise(totals);
  if (context.request.most_rows == 0) return ending;
  ending.results.columns = task.job->columns();
  ending.results.rows = first_rows_of(*task.job, totals, ending.results.most_rows);
  return ending;
}

}  // namespace

std::optional<FinishedRun> find_finished(const Context& context, const Path& directory, Checkpoint stored,
                                         const Task& task, bool by_directory) {
  std::optional<Json> summary = finished_summary(directory);
  if (!summary || task.layout.shape().health_check) return std::nullopt;
  const Log& log = context.log;
  const auto as_stored = [&] {
    return FinishedRun{stored_ending(context, directory, std::move(*summary)), 0};
  };
  upgrade(stored, task, directory);
  if (was_misread(stored, task, directory)) {
    log.warn(
        "furrow 1.0 misread the input of the run in {}, so its result may be wrong; --fresh computes it "
        "again",
        directory.string());
    return as_stored();
  }
  Definition compared = stored.definition;
  if (by_directory) compared.basis = task.definition.basis;
  check_same_job(compared, task, directory);
  if (needs_migration(stored.definition, task)) {
    if (const std::string corrections = describe_corrections(stored.definition, task); !corrections.empty())
      log.warn("{}", corrections);
    if (!std::filesystem::exists(results_path(directory))) {
      log.warn("{} has lost its results, which only the furrow that computed them can write again",
               directory.string());
    }
    return as_stored();
  }

  const bool has_tallies = stored.definition.basis == task.definition.basis &&
                           stored.progress.surplus.empty() && (task.scope() - stored.progress.done).empty();
  return FinishedRun{has_tallies
                         ? ending_from_tallies(context, directory, std::move(*summary), task, stored.progress)
                         : as_stored().ending,
                     by_directory ? 0 : stored.probe};
}

Ending stored_ending(const Context& context, const Path& directory, Json summary) {
  summary["run"].update({{"directory", directory.string()}, {"reused", true}});
  return {std::move(summary), stored_results(directory, empty_results(context.request))};
}

}  // namespace furrow
