#include "run/finished.hpp"

#include <spdlog/spdlog.h>

#include "report/results_csv.hpp"
#include "run/format_1.hpp"
#include "run/ledger.hpp"
#include "run/older_version.hpp"
#include "run/opening.hpp"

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

void restore_results(const Path& path, const Task& task, const Totals& totals, bool whole) {
  const std::vector<Path> missing = missing_results(path, task.layout.shape(), whole);
  if (missing.empty()) return;
  RunDirectory directory(path);
  RunDirectory::Batch batch;
  write_results(directory, batch, *task.job, task.layout.shape(), totals, whole, INFINITY);
  directory.publish(batch);
  for (const Path& file : missing) spdlog::info("{} was missing, and is written again", file.string());
}

}  // namespace

std::optional<FinishedRun> find_finished(const Path& directory, const Task& task, const Options::Files& files,
                                         bool by_directory) {
  std::optional<Json> summary = finished_summary(directory);
  if (!summary || task.layout.shape().health_check) return std::nullopt;
  Checkpoint stored = read_run(directory).checkpoint;
  upgrade(stored, task, directory);
  if (was_misread(stored, task, files, directory)) {
    spdlog::warn(
        "furrow 1.0 misread the input of the run in {}, so its result may be wrong; --fresh computes it "
        "again",
        directory.string());
    return FinishedRun{stored_outcome(directory, std::move(*summary)), 0};
  }
  Definition compared = stored.definition;
  if (by_directory) compared.basis = task.definition.basis;
  check_same_job(compared, task, directory);
  if (needs_migration(stored.definition, task)) {
    if (const std::string corrections = describe_corrections(stored.definition, task); !corrections.empty())
      spdlog::warn("{}", corrections);
    if (!std::filesystem::exists(results_path(directory))) {
      spdlog::warn("{} has lost its results, which only the furrow that computed them can write again",
                   directory.string());
    }
    return FinishedRun{stored_outcome(directory, std::move(*summary)), 0};
  }

  std::optional<Display> display;
  bool passed = true;
  if (stored.definition.basis == task.definition.basis && (task.scope() - stored.progress.done).empty()) {
    Ledger ledger(*task.job, task.layout);
    ledger.add(stored.progress);
    const Totals totals = ledger.tallies_and_records();
    const bool whole = ledger.done().size() == task.layout.units();
    display = task.job->display(totals);
    passed = !whole || task.job->passed(totals);
    restore_results(directory, task, totals, whole);
  }
  FinishedRun run{stored_outcome(directory, std::move(*summary)), by_directory ? 0 : stored.probe};
  run.outcome.preview.display = std::move(display);
  run.outcome.passed = passed;
  return run;
}

Outcome stored_outcome(const Path& directory, Json summary) {
  summary["run"].update({{"directory", directory.string()}, {"reused", true}});
  Preview preview{.file = results_path(directory)};
  read_results(std::filesystem::exists(preview.file) ? read_file(preview.file) : "",
               [&](const std::vector<Value>& row) { preview.add(row); });
  return {std::move(summary), std::move(preview)};
}

}  // namespace furrow
