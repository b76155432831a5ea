#pragma once

#include "furrow/value.hpp"
#include "pi/kernel.hpp"

namespace furrow::jobs {

/// Empty until there is a sample.
struct PiEstimate {
  Value pi;
  Value std_error;

  explicit PiEstimate(const u64* tally) {
    if (tally[PiKernel::samples_word] == 0) return;
    const auto samples = static_cast<double>(tally[PiKernel::samples_word]);
    const double share = static_cast<double>(tally[PiKernel::hits_word]) / samples;
    pi = 4 * share;
    std_error = 4 * sqrt(share * (1 - share) / samples);
  }
};

inline Fields pi_result(const u64* tally) {
  const PiEstimate estimate(tally);
  return {{"samples", tally[PiKernel::samples_word]},
          {"hits", tally[PiKernel::hits_word]},
          {"pi", estimate.pi},
          {"std_error", estimate.std_error}};
}

}  // namespace furrow::jobs
