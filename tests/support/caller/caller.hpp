// What the scenarios of `caller` share. It is a program that uses furrow as a library.
#pragma once

#include "furrow/mpi.hpp"

namespace furrow::caller {

/// The ranks that make a call. Without MPI, that is this process.
struct Ranks {
  MPI_Comm communicator = MPI_COMM_NULL;
  int rank = 0;
  int size = 1;

  Ranks() = default;
  explicit Ranks(MPI_Comm of);

  [[nodiscard]] bool is_last() const { return rank == size - 1; }
  void barrier() const;
  /// For one CPU thread on each rank. With no `out`, it runs in memory.
  [[nodiscard]] Request request(Fields options, const std::string& out = "") const;
};

/// Of the caller. clang-tidy 14 cannot read GCC's std::source_location.
struct Place {
  explicit Place(const char* own_file = __builtin_FILE(), int own_line = __builtin_LINE())
      : file(own_file), line(own_line) {}

  const char* file;
  int line;
};

inline void expect(bool holds, const std::string& detail = "", Place where = Place()) {
  if (!holds) throw std::logic_error(where.file + (":" + std::to_string(where.line)) + ": " + detail);
}

enum class Fault { none, throws, throws_int, not_finite, hangs };

/// How this process's kernels go wrong, once there is a file named `armed`.
inline std::atomic<Fault> fault = Fault::none;
inline std::atomic<bool> is_hanging = false;
/// How long each unit sleeps.
inline std::atomic<int> unit_microseconds = 0;

/// Sums the numbers below --units, on a CPU.
JobType sum_job();
void expect_sum(const Outcome& outcome, u64 units, Place where = Place());

/// Expects just that type of exception, with `words` in its message.
template <class Error>
void expect_failure(const std::function<void()>& call, std::string_view words, Place where = Place()) {
  try {
    call();
  } catch (const std::exception& error) {
    const std::string what = error.what();
    return expect(typeid(error) == typeid(Error) && what.find(words) != std::string::npos,
                  typeid(error).name() + (": " + what), where);
  }
  expect(false, "nothing was thrown", where);
}

// calls.cpp
void values(const Ranks& ranks);
void stops(const Ranks& ranks);
void grow_split_merge(const Ranks& ranks);
void halves(const Ranks& ranks);
void threads(const Ranks& ranks);

// failures.cpp
void failures(const Ranks& ranks);
void full_disk(const Ranks& ranks);
void silent_rank(const Ranks& ranks);

// leaks.cpp
void leaks(const Ranks& ranks);
void gpu_leaks(const Ranks& ranks);
void nccl_failures(const Ranks& ranks);
std::size_t thread_count();
/// Waits for a condition that another thread is about to bring about.
bool comes_true(const std::function<bool()>& condition);

}  // namespace furrow::caller
