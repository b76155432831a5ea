// Checked, serialised MPI calls, and waiting that does not spin.
#pragma once

#include <mpi.h>

#include <atomic>
#include <functional>
#include <mutex>
#include <string>

#include "furrow/error.hpp"

namespace furrow::mpi {

/// The run loop and the watchdog both call MPI, which may take only one thread at a time.
std::mutex& mutex();

void check(int code, const char* name);

template <class Function, class... Arguments>
void call(const char* name, Function function, Arguments... arguments) {
  const std::lock_guard lock(mutex());
  check(function(arguments...), name);
}

/// Polls `is_done`, sleeping a small part of the time waited so far. MPI's own waits use a whole core.
void poll_until(const std::function<bool()>& is_done);

/// A long message moves a segment at each poll, so this does not sleep while `bytes` could be under way.
/// `while_waiting` may end the wait by throwing.
void wait(MPI_Request& request, const char* name, std::size_t bytes,
          const std::function<void()>& while_waiting);

/// furrow's own communicator, which the run and the watchdog share.
class Link {
 public:
  MPI_Comm communicator = MPI_COMM_NULL;

  /// Starts a non-blocking call that moves `bytes`, and waits for it. Its last arguments are added here: the
  /// communicator and the request. Throws ClusterError if the link is cut first.
  template <class Function, class... Arguments>
  void transfer(std::size_t bytes, const char* name, Function function, Arguments... arguments) const {
    MPI_Request request = MPI_REQUEST_NULL;
    check();
    call(name, function, arguments..., communicator, &request);
    wait(request, name, bytes, [this] { check(); });
  }

  /// Only one thread calls it, once.
  void cut(std::string fault) {
    fault_ = std::move(fault);
    is_cut_ = true;
  }
  [[nodiscard]] bool is_cut() const { return is_cut_; }
  void check() const {
    if (is_cut_) throw ClusterError(fault_);
  }

 private:
  std::string fault_;
  std::atomic<bool> is_cut_ = false;
};

/// MPI's counts are int.
int count_of(std::size_t count);

}  // namespace furrow::mpi
