#include "run/saver.hpp"

#include <spdlog/spdlog.h>

#include <utility>

#include "report/format.hpp"

namespace furrow {

Saver::~Saver() {
  if (save_.valid()) save_.wait();
}

/// A crash costs the work since the last save that has ended: up to a round that was not yet due, the round
/// under way, and the save's own time. Each gets a third of the interval.
bool Saver::is_due() {
  if (save_.valid() && save_.wait_for(Seconds(0)) != std::future_status::ready) {
    warn_if_slow();
    return false;
  }
  wait();
  return seconds_since(started_) >= interval_ / 4;
}

void Saver::start(std::function<void()> save) {
  wait();
  started_ = Clock::now();
  const std::lock_guard lock(mutex_);
  save_ = std::async(std::launch::async, [this, save = std::move(save)]() mutable {
    std::exchange(save, {})();  // What it holds is large, and is freed at once.
    warn_if_slow();
  });
}

void Saver::wait() {
  if (save_.valid()) save_.get();
}

void Saver::wait_at_most(Seconds patience) {
  std::unique_lock lock(mutex_);
  const std::shared_future<void> save = save_;
  lock.unlock();
  if (save.valid()) save.wait_for(patience);
}

void Saver::warn_if_slow() {
  // Less is not worth a word, however short the interval.
  constexpr double noticeable_seconds = 1;
  const double seconds = seconds_since(started_);
  if (seconds < std::max(interval_ / 3, noticeable_seconds) || has_warned_.exchange(true)) return;
  spdlog::warn(
      "saves are slow: one has taken {}. The work goes on, but a kill may cost --checkpoint-every ({}) and "
      "two saves",
      format_duration(seconds), format_duration(interval_));
}

}  // namespace furrow
