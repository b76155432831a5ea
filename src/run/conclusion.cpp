#include "run/conclusion.hpp"

#include "run/opening.hpp"
#include "run/outputs.hpp"
#include "run/report_file.hpp"

namespace furrow {
namespace {

struct Conclusion {
  const Context& context;
  RunState& state;
  Phases* phases;
  bool is_complete = state.units_left() == 0;
  std::string status = is_complete ? "complete" : "stopped";
  std::vector<SurveyedDevice> devices = state.history.surveyed_devices();
  Ending ending{{}, empty_results(context.request)};

  /// Until its surplus is taken out, a run's totals mean nothing.
  [[nodiscard]] bool has_totals() const { return state.ledger.surplus().empty(); }

  [[nodiscard]] Totals totals() const {
    Totals all = state.ledger.tallies_and_records();
    all.devices = devices;
    return all;
  }

  void summarise(bool has_results) {
    ending.result = has_results ? state.task.job->summarise(totals()) : state.quick_result();
    ending.summary = state.summary(status, ending.result);
  }

  void end_phase(const std::string& phase) {
    if (phases == nullptr) return;
    phases->end(phase);
    if (!ending.summary.is_null()) ending.summary["run"]["phases"] = phases->seconds();
  }

  void keep_in_memory() {
    const FileOpener open = [&](std::string_view name) -> TextWriter {
      if (name == results_name) return {};
      return [&text = ending.files[std::string(name)]](std::string_view more) { text += more; };
    };
    summarise(make_results(state.task, totals(), open, ending.results));
    end_phase("writing");
  }

  void write(Committer& committer, double patience) {
    RunDirectory& directory = committer.directory();
    const std::vector<std::string> finals = final_names(state.task.layout.shape());
    committer.start();
    if (!is_complete)
      committer.wait();  // A kill may be moments away, and nothing must compete with the save.
    end_phase("saving");
    if (phases != nullptr && state.is_whole()) directory.refuse_foreign_files(finals);

    RunDirectory::Batch batch;
    const bool has_results =
        has_totals() && write_results(directory, batch, state.task, totals(), state.is_whole(),
                                      ending.results, is_complete ? INFINITY : patience);
    for (Replacement& file : batch) file.start_sync();
    summarise(has_results);
    const bool has_report = has_results && context.request.draws_report;
    std::vector<Exhibit> exhibits =
        has_report ? exhibits_of(*state.task.job, totals()) : std::vector<Exhibit>();
    end_phase("writing");
    committer.wait();
    end_phase("saving");

    if (has_report) {
      write_report(directory, std::move(exhibits), ending.summary, state.definition.config);
    } else {
      directory.remove(report_name);
    }
    if (has_totals() && !has_results)
      context.log.info("there are too many results so far to write while stopping; `report` writes them");
    for (const std::string& name : finals) {
      if (state.is_whole() || !has_results) directory.remove(partial_name(name));
    }
    end_phase("drawing");
    for (Replacement& file : batch) file.sync();
    end_phase("saving");
    committer.publish(batch, ending.summary);
  }
};

}  // namespace

Ending conclude(const Context& context, RunState& state, Committer* committer, Phases* phases,
                double patience) {
  Conclusion conclusion{context, state, phases};
  state.history.end_attempt(conclusion.status);
  if (committer != nullptr) {
    conclusion.write(*committer, patience);
  } else {
    conclusion.keep_in_memory();
  }

  const Shape& shape = state.task.layout.shape();
  if (!shape.same_on_all_devices && state.history.device_kinds() > 1) {
    context.log.warn(
        "this run mixed kinds of device in a precision that repeats on one kind only, so its last digits may "
        "not repeat");
  }
  const bool has_verdict = state.is_whole() || (conclusion.is_complete && shape.health_check);
  conclusion.ending.passed = !has_verdict || state.task.job->passed(conclusion.totals());
  return std::move(conclusion.ending);
}

}  // namespace furrow
