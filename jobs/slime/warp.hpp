// What the kernels over pairs do in one way on a GPU, and in another on a CPU.
#pragma once

#include "furrow/kernel.hpp"

// A GPU's registers need constant indices. A CPU runs the same loop in its vectors.
#ifdef __CUDA_ARCH__
#define FURROW_UNROLL_ON_GPU _Pragma("unroll")
#else
#define FURROW_UNROLL_ON_GPU
#endif

namespace furrow::jobs::slime {

/// To the right, by less than 32.
FURROW_INLINE u32 rotated(u32 word, u32 shift) {
#ifdef __CUDA_ARCH__
  return __funnelshift_r(word, word, shift);
#else
  return word >> shift | word << (32 - shift) % 32;
#endif
}

/// After it, each member sees what the others have written.
FURROW_INLINE void meet() {
#ifdef __CUDA_ARCH__
  __syncwarp();
#endif
}

/// Calls work(scratch) with a T that the warp's members share, and that has no set content.
template <class T, class Work>
FURROW_INLINE void with_scratch(const Work& work) {
#ifdef __CUDA_ARCH__
  constexpr int most_warps_in_block = 32;
  __shared__ T of_warp[most_warps_in_block];
  meet();
  // The shuffle shows the compiler that the members agree on what they read there.
  work(of_warp[__shfl_sync(~0U, threadIdx.x / Warp::size, 0)]);
#else
  T own;
  work(own);
#endif
}

/// A function of 0 to 31. On a GPU each member keeps one value, and all must ask together.
template <u32 (*Function)(u32)>
class SmallTable {
 public:
  FURROW_INLINE SmallTable() : own_(Function(Warp::member())) {}

  FURROW_INLINE u32 operator()(u32 index) const {
#ifdef __CUDA_ARCH__
    return __shfl_sync(~0U, own_, static_cast<int>(index));
#else
    return Function(index);
#endif
  }

 private:
  [[maybe_unused]] u32 own_;
};

}  // namespace furrow::jobs::slime
