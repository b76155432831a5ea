#include "run/recorder.hpp"

#include <spdlog/spdlog.h>

#include <utility>

#include "report/format.hpp"
#include "report/results_csv.hpp"
#include "run/opening.hpp"

namespace furrow {
namespace {

constexpr int summary_schema = 1;

/// A commit must cost in proportion to its round, so a larger job's `result` waits until the run stops.
constexpr u64 most_groups_for_running_result = 4096;

}  // namespace

Recorder::Recorder(const Task& task, const Options::Files& files, RunDirectory& directory,
                   std::optional<Checkpoint> stored, double checkpoint_every, Phases phases)
    : task_(task),
      files_(files),
      directory_(directory),
      definition_(stored ? stored->definition : task.definition),
      ledger_(*task.job, task.layout),
      history_(stored ? stored->history : Json(), task.layout.items_per_unit()),
      phases_(std::move(phases)),
      probe_(stored ? stored->probe : 0),
      saver_(checkpoint_every) {
  if (!stored) return;
  ledger_.add(stored->progress);
  if (directory.can_extend_journal()) ledger_.extend_journal();
}

void Recorder::absorb(const Checkpoint& part) {
  ledger_.add(part.progress);
  history_.absorb(part.history);
  if (part.probe != 0) probe_ = part.probe;
}

void Recorder::begin(const Crew& crew, const std::function<void()>& when_saved) {
  // With nothing left to compute, the outputs are all that is missing, and the last attempt stays the last.
  if (!pending().empty() || ledger_.done().empty()) history_.begin_attempt(crew);
  start_commit(quick_totals(), when_saved);

  spdlog::info(
      "{} {} in {}",
      ledger_.done().empty() ? "starting" : fmt::format("resuming at {}:", format_percent(share_done())),
      text_in(definition_.job.at("name")), directory_.path().string());
  Json notes = history_.stored().value("notes", Json::object());
  for (const auto& [name, value] : task_.job->notes()) notes[name] = text_of(value);
  for (const auto& note : notes.items()) spdlog::info("{}: {}", note.key(), printable(text_in(note.value())));
  if (const std::string& why = crew.views.front().why_no_gpu; !why.empty())
    spdlog::info("no GPU ({}): using the CPU", why);
  spdlog::info("{}, {}", counted(crew.views.size(), "rank"), crew.describe_devices());
}

void Recorder::start_clock(const std::string& progress_mode) {
  has_computed_ = true;
  phases_.end("starting");
  first_launch_ = Clock::now();
  units_done_at_start_ = ledger_.done().size();
  progress_.emplace(progress_mode);
}

void Recorder::stop_clock() {
  phases_.end("computing");
  progress_.reset();
}

std::vector<Stage> Recorder::add_round(const RoundTotal& round, std::span<const WorkReport> reports) {
  std::vector<Stage> stages = ledger_.add(round);
  const double seconds = seconds_since(first_launch_);
  history_.add_round(reports, seconds);
  seconds_per_unit_ = seconds / static_cast<double>(ledger_.done().size() - units_done_at_start_);
  progress_->show(share_done(), format_rate(history_.rate(), task_.layout.shape().item_name), seconds_left());
  return stages;
}

/// The inputs come before the checkpoint that needs them, and the checkpoint before the files that it marks
/// as furrow's.
void Recorder::start_commit(const std::optional<Totals>& totals, std::function<void()> when_saved) {
  saver_.start([this, is_first = !std::exchange(definition_saved_, true),
                checkpoint = Checkpoint{definition_, history_.stored(), ledger_.take_snapshot(), {}, probe_},
                summary = summarise("running", totals), when_saved = std::move(when_saved)]() mutable {
    // The same job may come from a file with other headers. The stored options can then read only the stored
    // file.
    if (is_first && definition_.config == task_.definition.config)
      directory_.store_inputs(definition_.config, files_);
    directory_.commit(std::move(checkpoint));
    if (is_first) directory_.store_config(definition_.config);
    write_summary(summary);
    if (when_saved) when_saved();
  });
}

void Recorder::commit_if_due() {
  if (saver_.is_due(ledger_.unsaved_bytes())) start_commit(quick_totals());
}

Outcome Recorder::finish(double patience) {
  const Shape& shape = task_.layout.shape();
  const bool complete = pending().empty();
  const std::string status = complete ? "complete" : "stopped";
  history_.end_attempt(status);
  start_commit(quick_totals());
  if (!complete) saver_.wait();  // A kill may be moments away, and nothing must compete with the save.
  phases_.end("saving");
  if (has_computed_ && is_whole()) directory_.refuse_foreign_files(final_names(shape));

  const std::vector<SurveyedDevice> devices = history_.surveyed_devices();
  const Totals all = totals(devices);
  RunDirectory::Batch batch;
  std::optional<Preview> preview =
      write_results(directory_, batch, *task_.job, shape, all, is_whole(), complete ? INFINITY : patience);
  for (Replacement& file : batch) file.start_sync();
  Json summary = summarise(status, preview ? all : quick_totals());
  std::vector<Exhibit> exhibits = preview ? exhibits_of(*task_.job, all) : std::vector<Exhibit>();
  const auto end_phase = [&](const std::string& phase) {
    phases_.end(phase);
    if (has_computed_) summary["run"]["phases"] = phases_.seconds();
  };
  end_phase("writing");
  saver_.wait();
  end_phase("saving");
  if (preview) {
    write_report(directory_, std::move(exhibits), summary, definition_.config);
  } else {
    directory_.remove(report_name);
    spdlog::info("there are too many results so far to write while stopping; `report` writes them");
  }
  for (const std::string& name : final_names(shape)) {
    if (is_whole() || !preview) directory_.remove(partial_name(name));
  }
  end_phase("drawing");
  for (Replacement& file : batch) file.sync();
  end_phase("saving");
  directory_.add_to(batch, summary_name).write(file_text(summary));
  {
    const std::lock_guard lock(summary_mutex_);
    directory_.publish(batch);
    last_summary_ = {};  // Whatever fails from here on, the run has not.
  }

  if (!shape.same_on_all_devices && history_.device_kinds() > 1) {
    spdlog::warn(
        "this run mixed kinds of device in a precision that repeats on one kind only, so its last digits may "
        "not repeat");
  }
  const bool has_verdict = is_whole() || (complete && shape.health_check);
  return {std::move(summary), preview.value_or(Preview{}), !has_verdict || task_.job->passed(all),
          shape.survey.has_value()};
}

void Recorder::rewrite_report() {
  const std::vector<SurveyedDevice> devices = history_.surveyed_devices();
  const Totals all = totals(devices);
  Json summary = read_summary(directory_.path()).value_or(Json());
  if (summary.is_null() || summary.at("status") == "running") summary = summarise("stopped", all);
  if (summary.at("status") != "complete" && !pending().empty()) {
    summary["result"] = json_of(task_.job->summarise(all));
    RunDirectory::Batch batch;
    write_results(directory_, batch, *task_.job, task_.layout.shape(), all, false, INFINITY);
    directory_.publish(batch);
  }
  write_report(directory_, exhibits_of(*task_.job, all), summary, definition_.config);
}

/// Nothing where the result would take long.
std::optional<Totals> Recorder::quick_totals() const {
  if (task_.layout.groups() > most_groups_for_running_result || task_.layout.shape().health_check)
    return std::nullopt;
  return ledger_.tallies();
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

Json Recorder::summarise(const std::string& status, const std::optional<Totals>& totals) const {
  const Shape& shape = task_.layout.shape();
  Json run = {{"directory", directory_.path().string()},
              {"reused", false},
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
  run["notes"] = Json::object();
  run.update(history_.stored());
  run["notes"].update(json_of(task_.job->notes()));
  return {{"schema", summary_schema},
          {"job", definition_.job},
          {"status", status},
          {"result", totals ? json_of(task_.job->summarise(*totals)) : Json()},
          {"run", std::move(run)}};
}

void Recorder::write_summary(const Json& summary) {
  const std::lock_guard lock(summary_mutex_);
  if (failed_) return;
  last_summary_ = summary;
  directory_.write(summary_name, file_text(summary));
}

void Recorder::fail(const std::string& message) {
  constexpr Seconds patience{5};
  saver_.wait_at_most(patience);
  const std::unique_lock lock(summary_mutex_, patience);
  if (!lock || last_summary_.is_null() || std::exchange(failed_, true)) return;
  last_summary_["status"] = "failed";
  Json& run = last_summary_["run"];
  run["error"] = message;
  if (!run["attempts"].empty()) run["attempts"].back()["outcome"] = "failed";
  try {
    directory_.write(summary_name, file_text(last_summary_));
  } catch (const std::exception&) {
    // The failure is reported all the same, and is likely to be this disk's.
  }
}

}  // namespace furrow
