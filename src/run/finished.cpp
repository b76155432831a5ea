#include "run/finished.hpp"

#include <spdlog/spdlog.h>

#include "report/results_csv.hpp"
#include "run/format_1.hpp"
#include "run/ledger.hpp"
#include "run/opening.hpp"

namespace furrow {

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

  FinishedRun run{stored_outcome(directory, std::move(*summary)), by_directory ? 0 : stored.probe};
  if (stored.definition.basis == task.definition.basis && (task.scope() - stored.progress.done).empty()) {
    Ledger ledger(*task.job, task.layout);
    ledger.add(stored.progress);
    const Totals totals = ledger.tallies_and_records();
    run.outcome.preview.display = task.job->display(totals);
    run.outcome.passed = ledger.done().size() < task.layout.units() || task.job->passed(totals);
  }
  return run;
}

Outcome stored_outcome(const Path& directory, Json summary) {
  summary["run"].update({{"directory", directory.string()}, {"reused", true}});
  Preview preview{.file = results_path(directory)};
  read_results(read_file(preview.file), [&](const std::vector<Value>& row) { preview.add(row); });
  return {std::move(summary), std::move(preview)};
}

}  // namespace furrow
