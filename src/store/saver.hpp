// Saves on a thread of its own, one save at a time, so that no worker waits for the disk.
#pragma once

#include <functional>
#include <future>

#include "base/clock.hpp"
#include "base/log.hpp"

namespace furrow {

class Saver {
 public:
  /// `interval` is --checkpoint-every.
  Saver(double interval, Log log) : interval_(interval), log_(std::move(log)) {}
  ~Saver();
  Saver(const Saver&) = delete;
  Saver& operator=(const Saver&) = delete;

  /// Whether the last save has ended, and either is old enough or has left much unsaved. Throws what that
  /// save threw.
  bool is_due(u64 unsaved_bytes);
  /// Returns at once. It follows the save before, and fails if that does.
  void start(std::function<void()> save);
  /// Throws what the save threw.
  void wait();
  /// Any thread may call this one. It never throws.
  void wait_at_most(Seconds patience);

 private:
  void warn_if_slow(Clock::time_point started);

  double interval_;
  Log log_;
  Clock::time_point started_;
  std::atomic<bool> has_warned_ = false;
  std::mutex mutex_;  // For wait_at_most.
  std::shared_future<void> save_;
};

}  // namespace furrow
