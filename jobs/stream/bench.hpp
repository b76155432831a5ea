// Times and validates the kernels on one device. A unit is one repetition of all of them.
#pragma once

#include <vector>

#include "stream/kernels.hpp"

namespace furrow::jobs::stream {

struct Settings {
  std::vector<Function> functions;
  u64 repetitions;
  u64 elements;
  bool single_precision;

  /// A device's tally. After these words come the nanoseconds of each function in each repetition.
  enum Word : u64 { wrong_elements, wrong_sums, peak_bytes_per_second, threads, first_time };

  [[nodiscard]] u64 time_word(u64 repetition, std::size_t function) const {
    return first_time + repetition * functions.size() + function;
  }
  [[nodiscard]] u64 element_bytes() const { return single_precision ? sizeof(float) : sizeof(double); }
  [[nodiscard]] u64 array_bytes() const { return elements * element_bytes(); }
};

/// Throws an InputError if the arrays do not fit.
Kernel load_bench(const Settings& settings, Device& device);

}  // namespace furrow::jobs::stream
