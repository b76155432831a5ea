// The methods that have cuRAND write a batch of points to memory, and then count it.
#pragma once

#include <memory>

#include "common/counting.hpp"
#include "common/curand.hpp"
#include "pi/kernel.hpp"

namespace furrow::jobs {

/// Counts the points inside the circle. A point is two words of the stream.
struct SortPoints {
  static constexpr u32 cells = 1;
  const u32* words;

  FURROW_INLINE u32 operator()(u64 point) const {
    return PiKernel::hit(words[2 * point], words[2 * point + 1]) != 0 ? 0 : no_cell;
  }
};

/// The first stage of two.
struct ScorePoints {
  const u32* words;
  double* scores;

  FURROW_INLINE void operator()(u64 point) const {
    scores[point] = 4.0 * PiKernel::hit(words[2 * point], words[2 * point + 1]);
  }
};

struct SortScores {
  static constexpr u32 cells = 1;
  const double* scores;

  FURROW_INLINE u32 operator()(u32 point) const { return scores[point] != 0 ? 0 : no_cell; }
};

class Batches {
 public:
  /// Without a device it works in the host's memory, for launches that have no stream.
  Batches(const CurandEngine& engine, u64 seed, bool two_stage, Device* device);

  /// Adds the samples from `first` to `end` to a tally like PiKernel's.
  void count(const Launch& launch, u64 first, u64 end, u64* tally);

 private:
  Curand generator_;
  u64 seed_;
  u64 next_sample_ = ~u64{0};
  u64 capacity_;
  std::vector<double> host_memory_;
  u32* words_;
  double* scores_;  ///< Null in the compact method.
};

}  // namespace furrow::jobs
