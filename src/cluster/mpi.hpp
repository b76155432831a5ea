// Checked, serialised MPI calls, and waiting that does not spin.
#pragma once

#include <mpi.h>

#include <functional>
#include <mutex>

namespace furrow::mpi {

/// The run loop and the lifeline both call MPI, which is initialised for one thread at a time.
std::mutex& mutex();

void check(int code, const char* name);

template <class Function, class... Arguments>
void call(const char* name, Function function, Arguments... arguments) {
  const std::lock_guard lock(mutex());
  check(function(arguments...), name);
}

/// Polls `is_done`, sleeping a small part of the time waited so far. MPI's own waits use a whole core.
void poll_until(const std::function<bool()>& is_done);

void wait(MPI_Request& request, const char* name);

/// Starts a non-blocking call, whose last argument is its request, and waits for it.
template <class Function, class... Arguments>
void complete(const char* name, Function function, Arguments... arguments) {
  MPI_Request request = MPI_REQUEST_NULL;
  call(name, function, arguments..., &request);
  wait(request, name);
}

/// MPI's counts are int.
int count_of(std::size_t count);

}  // namespace furrow::mpi
