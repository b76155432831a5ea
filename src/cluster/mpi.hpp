// Checked, serialised MPI calls, and waiting that does not spin.
#pragma once

#include <mpi.h>

#include <functional>
#include <mutex>

namespace furrow::mpi {

/// The run loop and the lifeline both call MPI, which may take only one thread at a time.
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
void wait(MPI_Request& request, const char* name, std::size_t bytes);

/// Starts a non-blocking call that moves `bytes`, and waits for it. Its last argument is its request.
template <class Function, class... Arguments>
void transfer(std::size_t bytes, const char* name, Function function, Arguments... arguments) {
  MPI_Request request = MPI_REQUEST_NULL;
  call(name, function, arguments..., &request);
  wait(request, name, bytes);
}

/// The same, for a call with a few bytes at most.
template <class Function, class... Arguments>
void complete(const char* name, Function function, Arguments... arguments) {
  transfer(0, name, function, arguments...);
}

/// MPI's counts are int.
int count_of(std::size_t count);

}  // namespace furrow::mpi
