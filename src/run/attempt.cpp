#include "run/attempt.hpp"

#include "report/results_csv.hpp"
#include "run/conclusion.hpp"
#include "store/resume_file.hpp"

namespace furrow {

Attempt::Attempt(const Context& context, const Task& task, std::unique_ptr<RunDirectory> directory,
                 const std::optional<Checkpoint>& stored, Phases phases)
    : context_(context),
      directory_(std::move(directory)),
      state_(task, directory_ ? directory_->path() : Path(), stored),
      phases_(std::move(phases)) {
  if (!directory_) return;
  if (stored && directory_->can_extend_journal()) state_.ledger.extend_journal();
  committer_.emplace(state_, *directory_, context.options.checkpoint_every);
  context.cluster.on_abandon([this](const std::string& message) {
    fail(message);
    directory_->release();
  });
}

void Attempt::begin() {
  const Placement& placement = context_.placement;
  const bool is_new = state_.ledger.done().empty();
  // With nothing left to compute, the outputs are all that is missing, and the last attempt stays the last.
  if (state_.units_left() > 0 || is_new) state_.history.begin_attempt(placement);
  if (committer_) committer_->start([this] { leave_resume_file(context_, directory_->path()); });

  const Log& log = context_.log;
  log.info("{} {} in {}",
           is_new ? "starting" : fmt::format("resuming at {}:", format_percent(state_.share_done())),
           state_.task.type.name, directory_ ? directory_->path().string() : "memory");
  Json notes = state_.history.stored().value("notes", Json::object());
  for (const auto& [name, value] : state_.task.job->notes()) notes[name] = text_of(value);
  for (const auto& note : notes.items()) log.info("{}: {}", note.key(), printable(text_in(note.value())));
  if (const std::string& why = placement.views.front().why_no_gpu; !why.empty())
    log.info("no GPU ({}): using the CPU", why);
  log.info("{}, {}", counted(placement.views.size(), "rank"), placement.describe_devices());
}

void Attempt::start_clock() {
  deadline_.emplace(context_.started, context_.options.time_limit);
  phases_.end("starting");
  first_launch_ = Clock::now();
  items_left_at_start_ = state_.items_left();
}

void Attempt::stop_clock(const std::optional<std::string>& stop) {
  phases_.end("computing");
  if (stop) context_.log.info("stopping for {}", stop->empty() ? deadline_.value().reason() : *stop);
}

Orders Attempt::orders() {
  // The records of a surplus are in the list already.
  return {deadline_.value().seconds_left(),
          state_.ledger.surplus().empty() ? state_.ledger.cutoff() : Record{}};
}

void Attempt::commit_if_due() {
  if (committer_) committer_->start_if_due();
}

NextStages Attempt::enter(const RoundTotal& round, std::span<const WorkReport> reports) {
  NextStages next;
  if (state_.ledger.surplus().empty()) {
    next.stages = state_.ledger.add(round);
    if (state_.task.layout.shape().parameters > 0) next.parameters = state_.ledger.parameters_of(next.stages);
  } else {
    state_.ledger.take_out(round);
  }
  const double seconds = seconds_since(first_launch_);
  state_.history.add_round(reports, seconds);
  state_.seconds_per_item =
      seconds / std::max(items_left_at_start_ - state_.items_left(), state_.history.attempt_items());
  if (context_.request.on_progress) {
    context_.request.on_progress({state_.share_done(), state_.history.rate(), state_.seconds_left(),
                                  state_.task.layout.shape().item_name, context_.options.progress});
  }
  return next;
}

Ending Attempt::finish() {
  // How long a run that is stopping may spend on its rows so far, once it has saved.
  constexpr double stop_patience = 1;
  return conclude(context_, state_, committer_ ? &*committer_ : nullptr, deadline_ ? &phases_ : nullptr,
                  stop_patience);
}

void Attempt::fail(const std::string& message) {
  if (committer_) committer_->fail(message);
}

void guarding(const Context& context, std::optional<Attempt>& attempt, const std::function<void()>& steps) {
  try {
    steps();
  } catch (const SharedFailure& failure) {
    if (attempt) attempt->fail(failure.what());
    throw;
  } catch (const std::exception& error) {
    if (context.cluster.size() > 1) context.cluster.abandon(error.what());
    if (attempt) attempt->fail(error.what());
    throw;
  }
}

void leave_resume_file(const Context& context, const Path& directory) {
  const RunOptions& options = context.options;
  if (options.resume_file) write_resume_file(*options.resume_file, directory, options.repeatable);
}

}  // namespace furrow
