// A thread that lasts from one round to the next. Starting one takes as long as a short stage.
#pragma once

#include <condition_variable>
#include <functional>
#include <future>
#include <mutex>
#include <thread>

namespace furrow {

class WorkerThread {
 public:
  WorkerThread() = default;
  ~WorkerThread() { close({}); }
  WorkerThread(const WorkerThread&) = delete;
  WorkerThread& operator=(const WorkerThread&) = delete;

  /// The task before must have ended. The future does not wait for this one when it is destroyed.
  std::future<void> start(std::packaged_task<void()> task);
  /// Waits for the task under way, and for `last` to run after it. A thread that never started runs nothing.
  void close(std::function<void()> last);

 private:
  void serve();

  std::mutex mutex_;
  std::condition_variable called_;
  std::packaged_task<void()> next_;
  std::function<void()> last_;
  bool is_closing_ = false;
  std::thread thread_;
};

}  // namespace furrow
