#include "cluster/mpi.hpp"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <array>
#include <climits>
#include <thread>

#include "base/clock.hpp"

namespace furrow::mpi {

std::mutex& mutex() {
  static std::mutex one_caller;
  return one_caller;
}

void check(int code, const char* name) {
  if (code == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(code, text.data(), &length);
  throw std::runtime_error(fmt::format("{} failed: {}", name, text.data()));
}

void poll_until(const std::function<bool()>& is_done) {
  // A collective advances one step in each poll.
  constexpr int polls_between_sleeps = 4;
  for (const Clock::time_point start = Clock::now();;) {
    for (int poll = 0; poll < polls_between_sleeps; ++poll) {
      if (is_done()) return;
    }
    std::this_thread::sleep_for(Seconds(std::clamp(seconds_since(start) / 32, 20e-6, 4e-3)));
  }
}

void wait(MPI_Request& request, const char* name, std::size_t bytes,
          const std::function<void()>& while_waiting) {
  const auto is_done = [&] {
    int done = 0;
    call(name, MPI_Test, &request, &done, MPI_STATUS_IGNORE);
    if (done == 0) while_waiting();
    return done != 0;
  };
  // Below any real network's, so that only a peer that has stalled outlasts it.
  constexpr double slowest_bytes_per_second = 1e6;
  const double moving_seconds = static_cast<double>(bytes) / slowest_bytes_per_second;
  for (const Clock::time_point start = Clock::now(); seconds_since(start) < moving_seconds;) {
    if (is_done()) return;
    std::this_thread::yield();
  }
  poll_until(is_done);
}

int count_of(std::size_t count) {
  if (count > INT_MAX)
    throw std::length_error(fmt::format("a message of {} items is too long for MPI", count));
  return static_cast<int>(count);
}

}  // namespace furrow::mpi
