// The GPU launcher: a thread or a warp for each unit. The runner checks for errors after each launch.
#pragma once

#include <cuda_runtime.h>

#include "furrow/launch.hpp"

// Spares each thread its own copy of a kernel's parameter, from Volta on.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#define FURROW_GRID_CONSTANT
#else
#define FURROW_GRID_CONSTANT __grid_constant__
#endif

namespace furrow {
namespace detail {

inline constexpr unsigned warp_size = 32;
inline constexpr unsigned whole_warp = 0xffffffff;

/// Every thread of a warp calls this together. A warp within one piece needs one atomic for each word.
template <int Words>
__device__ void add_to_piece(const Array<u64, Words>& tally, u32 words_before, const Launch& launch) {
  auto* totals = reinterpret_cast<unsigned long long*>(launch.tallies + words_before);
  const bool one_piece = __all_sync(whole_warp, words_before == __shfl_sync(whole_warp, words_before, 0));
#pragma unroll
  for (int word = 0; word < Words; ++word) {
    unsigned long long sum = tally[word];
    if (one_piece) {
      for (unsigned gap = warp_size / 2; gap > 0; gap /= 2) sum += __shfl_down_sync(whole_warp, sum, gap);
      if (threadIdx.x % warp_size != 0) sum = 0;
    }
    if (sum != 0) atomicAdd(totals + word, sum);
  }
}

template <class Body>
concept ByWarp = Body::by_warp;

template <class Body>
inline constexpr u64 threads_per_unit = ByWarp<Body> ? warp_size : 1;

template <class Body>
__global__ void run_units_on_gpu(const FURROW_GRID_CONSTANT Body body,
                                 const FURROW_GRID_CONSTANT Launch launch) {
  const u64 block_units = blockDim.x / threads_per_unit<Body>;
  // The shuffle shows the compiler that a warp agrees on its unit, and so on all that follows from it.
  const unsigned place_in_block =
      ByWarp<Body> ? __shfl_sync(whole_warp, threadIdx.x / warp_size, 0) : threadIdx.x;
  for (u64 block_start = blockIdx.x * block_units; block_start < launch.units;
       block_start += gridDim.x * block_units) {
    const u64 offset = block_start + place_in_block;
    const auto [unit, words_before] = unit_at(lesser(offset, launch.units - 1), launch);
    if constexpr (HasOwnTally<Body>) {
      Array<u64, Body::tally_words> tally{};
      if (offset < launch.units) body(unit, tally.items, launch.records);
      add_to_piece(tally, words_before, launch);
    } else if (offset < launch.units) {
      body(unit, SharedTally{launch.tallies + words_before}, launch.records);
    }
  }
}

template <class Step>
__global__ void run_steps_on_gpu(const FURROW_GRID_CONSTANT Step step, u64 count) {
  const u64 stride = u64{gridDim.x} * blockDim.x;
  for (u64 index = u64{blockIdx.x} * blockDim.x + threadIdx.x; index < count; index += stride) step(index);
}

/// Launches whole warps, and no more of them in a block than the kernel's registers allow.
template <class Function, class... Arguments>
void start_threads(Function kernel, const Launch& launch, u64 count, const Arguments&... arguments) {
  cudaFuncAttributes attributes{};
  if (count == 0 || cudaFuncGetAttributes(&attributes, kernel) != cudaSuccess) return;
  const u64 warps =
      lesser<u64>(blocks_for(launch.threads, warp_size), attributes.maxThreadsPerBlock / warp_size);
  const auto threads = static_cast<unsigned>(warps * warp_size);
  const auto blocks = static_cast<unsigned>(lesser(blocks_for(count, threads), launch.max_blocks));
  kernel<<<blocks, threads, 0, static_cast<cudaStream_t>(launch.stream)>>>(arguments...);
}

}  // namespace detail

template <class Body>
void launch_on_gpu(const Body& body, const Launch& launch) {
  detail::start_threads(detail::run_units_on_gpu<Body>, launch, launch.units * detail::threads_per_unit<Body>,
                        body, launch);
}

template <class Step>
void for_each_on_gpu(const Launch& launch, u64 count, const Step& step) {
  detail::start_threads(detail::run_steps_on_gpu<Step>, launch, count, step, count);
}

}  // namespace furrow
