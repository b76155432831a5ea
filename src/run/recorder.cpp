#include "run/recorder.hpp"

#include <spdlog/spdlog.h>

#include <utility>

#include "report/format.hpp"
#include "report/results_csv.hpp"
#include "run/outputs.hpp"

namespace furrow {
namespace {

constexpr int summary_schema = 1;

/// A commit must cost in proportion to its round, so a larger job's `result` waits until the run stops.
constexpr u64 most_groups_for_running_result = 4096;

}  // namespace

Recorder::Recorder(const Task& task, const Options::Files& files, RunDirectory& directory,
                   std::optional<Checkpoint> stored)
    : task_(task),
      files_(files),
      directory_(directory),
      definition_(stored ? stored->definition : task.definition),
      ledger_(*task.job, task.layout),
      history_(stored ? stored->history : Json(), task.layout.items_per_unit()) {
  if (!stored) {
    if (!has_checkpoint(directory.path())) directory.refuse_foreign_files(task.layout.shape().files);
    return;
  }
  std::string difference = describe_difference(definition_.job, task.definition.job);
  if (difference.empty() && definition_.shard != task.definition.shard) difference = "it is another shard";
  if (!difference.empty()) {
    throw InputError(
        fmt::format("{} holds a different job: {}. Choose another --out, or set it aside with --fresh",
                    directory.path().string(), difference));
  }
  ledger_.add(stored->progress);
}

void Recorder::absorb(const Checkpoint& part) {
  ledger_.add(part.progress);
  history_.absorb(part.history);
}

void Recorder::begin(const Crew& crew) {
  if (pending().empty() && !ledger_.done().empty()) {
    reused_ = true;
    const Json history = history_.stored();
    spdlog::info("the result is stored in {}, computed {} on {}; --fresh computes it again",
                 directory_.path().string(), text_in(history.at("updated")), text_in(history.at("devices")));
    return;
  }
  history_.begin_attempt(crew);
  save_definition();
  directory_.remove(results_name);  // After a fall-back, it would claim more than the checkpoint holds.
  write_summary(summarise("running"));

  spdlog::info(
      "{} {} in {}",
      ledger_.done().empty() ? "starting" : fmt::format("resuming at {}:", format_percent(share_done())),
      text_in(definition_.job.at("name")), directory_.path().string());
  for (const auto& [name, value] : task_.job->notes())
    spdlog::info("{}: {}", name, printable(text_of(value)));
  if (const std::string& why = crew.views.front().why_no_gpu; !why.empty())
    spdlog::info("no GPU ({}): using the CPU", why);
  spdlog::info("{}, {}", counted(crew.views.size(), "rank"), crew.describe_devices());
}

/// The inputs come before the checkpoint that needs them, and the checkpoint before the files that it marks
/// as furrow's.
void Recorder::save_definition() {
  if (std::exchange(definition_saved_, true)) return;
  // The same job may come from a file with other headers. The stored options can then read only the stored
  // file.
  if (definition_.config == task_.definition.config) directory_.store_inputs(definition_.config, files_);
  directory_.commit(take_checkpoint());
  directory_.write(config_name, definition_.config);
}

void Recorder::start_clock(double checkpoint_every, const std::string& progress_mode) {
  checkpoint_every_ = checkpoint_every;
  first_launch_ = last_commit_ = Clock::now();
  units_done_at_start_ = ledger_.done().size();
  progress_.emplace(progress_mode);
}

std::vector<Stage> Recorder::add_round(const RoundTotal& round, std::span<const WorkReport> reports) {
  std::vector<Stage> stages = ledger_.add(round);
  const double seconds = seconds_since(first_launch_);
  history_.add_round(reports, seconds);
  seconds_per_unit_ = seconds / static_cast<double>(ledger_.done().size() - units_done_at_start_);
  progress_->show(share_done(), format_rate(history_.rate(), task_.layout.shape().item_name), seconds_left());
  return stages;
}

Checkpoint Recorder::take_checkpoint() {
  return {definition_, history_.stored(), ledger_.take_snapshot(), {}};
}

/// A crash costs the work since the last commit that has ended: up to a round that was not yet due, the round
/// under way, and the commit's own time. Each gets a third of --checkpoint-every.
void Recorder::commit_if_due() {
  const double age = seconds_since(last_commit_);
  if (commit_.valid()) {
    if (age < checkpoint_every_ * 2 / 3 && commit_.wait_for(Seconds(0)) != std::future_status::ready) return;
    commit_.get();
  }
  if (age < checkpoint_every_ / 4) return;
  last_commit_ = Clock::now();
  commit_ = std::async(std::launch::async,
                       [this, checkpoint = take_checkpoint(), summary = summarise("running")]() mutable {
                         directory_.commit(std::move(checkpoint));
                         write_summary(summary);
                       });
}

Outcome Recorder::finish() {
  if (commit_.valid()) commit_.get();
  const std::string status = pending().empty() ? "complete" : "stopped";
  history_.end_attempt(status);
  if (definition_saved_) {
    directory_.commit(take_checkpoint());
  } else {
    save_definition();
  }
  const bool whole = ledger_.done().size() == task_.layout.units();
  const std::vector<SurveyedDevice> devices = history_.surveyed_devices();
  const Totals all = totals(devices);
  Preview preview = write_results(directory_, *task_.job, task_.layout.shape(), all, whole);
  Json summary = summarise(status);
  write_summary(summary);
  write_report(directory_, *task_.job, all, summary, definition_.config);
  if (!task_.layout.shape().same_on_all_devices && history_.device_kinds() > 1) {
    spdlog::warn(
        "this run mixed kinds of device in a precision that repeats on one kind only, so its last digits may "
        "not repeat");
  }
  return {std::move(summary), std::move(preview), !whole || task_.job->passed(all),
          task_.layout.shape().survey.has_value()};
}

void Recorder::rewrite_report() {
  const std::vector<SurveyedDevice> devices = history_.surveyed_devices();
  Json summary = read_summary(directory_.path()).value_or(Json());
  if (summary.is_null() || summary.at("status") == "running") summary = summarise("stopped");
  write_report(directory_, *task_.job, totals(devices), summary, definition_.config);
}

Totals Recorder::totals(std::span<const SurveyedDevice> devices) {
  Totals totals = ledger_.tallies_and_records();
  totals.devices = devices;
  return totals;
}

double Recorder::share_done() const {
  const u64 done = ledger_.done().size();
  const u64 total = task_.scope().size();
  return done == total ? 1 : std::min(static_cast<double>(done) / static_cast<double>(total), 1 - 0x1p-53);
}

double Recorder::seconds_left() const { return static_cast<double>(pending().size()) * seconds_per_unit_; }

Json Recorder::summarise(const std::string& status) {
  const Shape& shape = task_.layout.shape();
  Json run = {{"directory", directory_.path().string()},
              {"reused", reused_},
              {"units_done", json_of(ledger_.done().size())},
              {"units_total", json_of(task_.scope().size())},
              {"share_done", share_done()},
              {"items", shape.item_name}};
  if (const Shard shard = definition_.shard; shard.count > 1)
    run["shard"] = fmt::format("{}/{}", shard.index, shard.count);
  if (seconds_left() > 0) run["seconds_left"] = seconds_left();
  if (history_.rate() > 0 && shape.projection_items > 0) {
    run["projection"] = {{"work", shape.projection_name},
                         {"seconds", shape.projection_items / history_.rate()}};
  }
  if (!shape.files.empty()) run["files"] = shape.files;
  run["notes"] = json_of(task_.job->notes());
  run.update(history_.stored());

  Json result;
  if (status != "running") {
    result = json_of(task_.job->summarise(totals(history_.surveyed_devices())));
  } else if (task_.layout.groups() <= most_groups_for_running_result && !shape.health_check) {
    result = json_of(task_.job->summarise(ledger_.tallies()));
  }
  return {{"schema", summary_schema},
          {"job", definition_.job},
          {"status", status},
          {"result", std::move(result)},
          {"run", std::move(run)}};
}

void Recorder::write_summary(const Json& summary) {
  const std::lock_guard lock(summary_mutex_);
  if (failed_) return;
  last_summary_ = summary;
  directory_.write(summary_name, summary);
}

void Recorder::fail(const std::string& message) {
  const std::unique_lock lock(summary_mutex_, Seconds(5));
  if (!lock || last_summary_.is_null() || std::exchange(failed_, true)) return;
  last_summary_["status"] = "failed";
  Json& run = last_summary_["run"];
  run["error"] = message;
  if (!run["attempts"].empty()) run["attempts"].back()["outcome"] = "failed";
  try {
    directory_.write(summary_name, last_summary_);
  } catch (const std::exception&) {
    // The failure is reported all the same, and is likely to be this disk's.
  }
}

}  // namespace furrow
