// Saves on a thread of its own, one save at a time, so that no worker waits for the disk.
#pragma once

#include <functional>
#include <future>

#include "run/clock.hpp"

namespace furrow {

class Saver {
 public:
  /// `interval` is --checkpoint-every.
  explicit Saver(double interval) : interval_(interval) {}
  ~Saver();
  Saver(const Saver&) = delete;
  Saver& operator=(const Saver&) = delete;

  /// Whether the last save has ended, and is old enough. Throws what that save threw.
  bool is_due();
  /// Waits for the save before.
  void start(std::function<void()> save);
  /// Throws what the save threw.
  void wait();
  /// Any thread may call this one. It never throws.
  void wait_at_most(Seconds patience);

 private:
  void warn_if_slow();

  double interval_;
  Clock::time_point started_;
  std::atomic<bool> has_warned_ = false;
  std::mutex mutex_;  // For wait_at_most.
  std::shared_future<void> save_;
};

}  // namespace furrow
