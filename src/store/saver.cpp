#include "store/saver.hpp"

#include <utility>

#include "base/format.hpp"

namespace furrow {

Saver::~Saver() {
  if (save_.valid()) save_.wait();
}

/// A crash costs the work since the last save that has ended: up to a round that was not yet due, the round
/// under way, and the save's own time. Each gets a third of the interval.
bool Saver::is_due(u64 unsaved_bytes) {
  // So much is better written beside the computing than after it.
  constexpr u64 much = u64{1} << 23;
  if (save_.valid() && save_.wait_for(Seconds(0)) != std::future_status::ready) {
    warn_if_slow(started_);
    return false;
  }
  wait();
  return unsaved_bytes >= much || seconds_since(started_) >= interval_ / 4;
}

void Saver::start(std::function<void()> save) {
  started_ = Clock::now();
  const std::lock_guard lock(mutex_);
  save_ = std::async(std::launch::async, [this, before = save_, save = std::move(save)]() mutable {
    if (before.valid()) std::exchange(before, {}).get();
    const Clock::time_point started = Clock::now();
    std::exchange(save, {})();  // What it holds is large, and is freed at once.
    warn_if_slow(started);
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

void Saver::warn_if_slow(Clock::time_point started) {
  // Less is not worth a word, however short the interval.
  constexpr double noticeable_seconds = 1;
  const double seconds = seconds_since(started);
  if (seconds < std::max(interval_ / 3, noticeable_seconds) || has_warned_.exchange(true)) return;
  log_.warn(
      "saves are slow: one has taken {}. The work goes on, but a kill may cost --checkpoint-every ({}) and "
      "two saves",
      format_duration(seconds), format_duration(interval_));
}

}  // namespace furrow
