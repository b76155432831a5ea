#include "run/worker_thread.hpp"

#include <utility>

namespace furrow {

void WorkerThread::close(std::function<void()> last) {
  if (!thread_.joinable()) return;
  {
    const std::lock_guard lock(mutex_);
    last_ = std::move(last);
    is_closing_ = true;
  }
  called_.notify_one();
  thread_.join();
}

std::future<void> WorkerThread::start(std::packaged_task<void()> task) {
  if (!thread_.joinable()) thread_ = std::thread([this] { serve(); });
  std::future<void> ended = task.get_future();
  {
    const std::lock_guard lock(mutex_);
    next_ = std::move(task);
  }
  called_.notify_one();
  return ended;
}

void WorkerThread::serve() {
  while (true) {
    std::unique_lock lock(mutex_);
    called_.wait(lock, [&] { return next_.valid() || is_closing_; });
    if (!next_.valid()) break;
    std::packaged_task<void()> task = std::exchange(next_, {});
    lock.unlock();
    task();
  }
  if (last_) last_();
}

}  // namespace furrow
