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

  __device__ double operator()(u64 thread) const {
    double sum = 0;
    for (u64 index = thread; index < count * threads; index += threads) {
      Random random(1, index);
      sum += Slab{thickness, albedo}(random)[0];
    }
    return sum;
  }
};

struct BareCollatz {
  static constexpr u64 batch = 4;
  static constexpr double items = 1;
  u64 count;

  __device__ double operator()(u64 thread) const {
    u32 matches = 0;
    for (u64 index = thread; index < count * threads; index += threads)
      matches += TakesLong{collatz_steps}(collatz_start + index) ? 1 : 0;
    return matches;
  }
};

}  // namespace

Baselines bare_gpu_baselines() {
  return {{"gpu-slab", mean_over_threads<BareSlab>}, {"gpu-collatz", mean_over_threads<BareCollatz>}};
}

}  // namespace furrow::bench
