// The examples' functions in bare kernels.
#include "collatz/collatz.hpp"
#include "slab/slab.hpp"
#include "threads.cuh"

namespace furrow::bench {
namespace {

struct BareSlab {
  static constexpr u64 batch = 16;
  static constexpr double items = 1;
  u64 count;
  Slab function{thickness, albedo};
  u64 key = slab_key;

  __device__ double operator()(u64 thread) const {
    double sum = 0;
    for (u64 index = thread; index < count * threads; index += threads) {
      Random random(key, index);
      const Array<double, 2> values = function(random);
      sum += values[0] + values[1];
    }
    return sum;
  }
};

struct BareCollatz {
  static constexpr u64 batch = 4;
  static constexpr double items = 1;
  u64 count;
  TakesLong predicate{collatz_steps};

  __device__ double operator()(u64 thread) const {
    u32 matches = 0;
    for (u64 index = thread; index < count * threads; index += threads)
      matches += predicate(collatz_start + index) ? 1 : 0;
    return matches;
  }
};

}  // namespace

Baselines bare_gpu_baselines() {
  return {{"gpu-slab", mean_over_threads<BareSlab>}, {"gpu-collatz", mean_over_threads<BareCollatz>}};
}

}  // namespace furrow::bench
