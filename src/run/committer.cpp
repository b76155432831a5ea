#include "run/committer.hpp"

#include <utility>

namespace furrow {

/// The inputs come before the checkpoint that needs them, and the checkpoint before the files that it marks
/// as furrow's.
void Committer::start(std::function<void()> when_saved) {
  Checkpoint checkpoint{
      state_.definition, state_.history.stored(), state_.ledger.take_snapshot(), {}, state_.probe};
  saver_.start([this, is_first = !std::exchange(definition_saved_, true), checkpoint = std::move(checkpoint),
                summary = state_.summary("running", state_.quick_result()),
                when_saved = std::move(when_saved)]() mutable {
    const Json& config = state_.definition.config;
    // The same job may come from a file with other headers. The stored options can then read only the stored
    // file.
    if (is_first && config == state_.task.definition.config)
      directory_.store_inputs(config, *state_.task.files);
    directory_.commit(std::move(checkpoint));
    if (is_first) directory_.store_config(config);
    write_summary(summary);
    if (when_saved) when_saved();
  });
}

void Committer::start_if_due() {
  if (saver_.is_due(state_.ledger.unsaved_bytes())) start();
}

void Committer::publish(RunDirectory::Batch& batch, const Json& summary) {
  directory_.add_to(batch, summary_name).write(file_text(summary));
  const std::lock_guard lock(summary_mutex_);
  directory_.publish(batch);
  last_summary_ = {};
}

void Committer::write_summary(const Json& summary) {
  const std::lock_guard lock(summary_mutex_);
  if (failed_) return;
  last_summary_ = summary;
  directory_.write(summary_name, file_text(summary));
}

void Committer::fail(const std::string& message) {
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
