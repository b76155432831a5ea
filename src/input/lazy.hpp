#pragma once

#include <atomic>
#include <mutex>

namespace furrow {

/// A value that the first thread to ask works out, while any others wait.
template <class T>
class Lazy {
 public:
  template <class Find>
  const T& get(const Find& find) const {
    if (!is_known_.load(std::memory_order_acquire)) {
      const std::lock_guard lock(mutex_);
      if (!is_known_) value_ = find();
      is_known_ = true;
    }
    return value_;
  }

 private:
  mutable std::mutex mutex_;
  mutable std::atomic<bool> is_known_ = false;
  mutable T value_{};
};

}  // namespace furrow
