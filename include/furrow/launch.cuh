// The GPU launcher: a thread for each unit. The runner checks for errors after each launch.
#pragma once

#include <cuda_runtime.h>

#include "furrow/launch.hpp"

namespace furrow {
namespace detail {

inline constexpr unsigned warp_size = 32;
inline constexpr unsigned whole_warp = 0xffffffff;

__device__ inline u64 group_of(u64 unit, const Launch& launch) {
  u64 group = launch.first_group;
  for (u64 candidates = launch.groups; candidates > 1;) {
    const u64 half = candidates / 2;
    if (launch.group_starts[group + half] <= unit) group += half;
    candidates -= half;
  }
  return group;
}

/// Every thread of a warp calls this together. A warp within one group needs one atomic for each word.
template <int Words>
__device__ void add_to_group(const Array<u64, Words>& tally, u64 group, const Launch& launch) {
  auto* totals = reinterpret_cast<unsigned long long*>(launch.tallies + (group - launch.first_group) * Words);
  const bool one_group = __all_sync(whole_warp, group == __shfl_sync(whole_warp, group, 0));
#pragma unroll
  for (int word = 0; word < Words; ++word) {
    unsigned long long sum = tally[word];
    if (one_group) {
      for (unsigned gap = warp_size / 2; gap > 0; gap /= 2) sum += __shfl_down_sync(whole_warp, sum, gap);
      if (threadIdx.x % warp_size != 0) sum = 0;
    }
    if (sum != 0) atomicAdd(totals + word, sum);
  }
}

template <class Body>
__global__ void run_units_on_gpu(const Body body, const Launch launch) {
  const u64 stride = u64{gridDim.x} * blockDim.x;
  for (u64 block_start = u64{blockIdx.x} * blockDim.x; block_start < launch.units; block_start += stride) {
    const u64 offset = block_start + threadIdx.x;
    const u64 unit = launch.first_unit + lesser(offset, launch.units - 1);
    const u64 group = group_of(unit, launch);
    Array<u64, Body::tally_words> tally{};
    if (offset < launch.units)
      body(Unit{group, unit - launch.group_starts[group]}, tally.items, launch.records);
    add_to_group(tally, group, launch);
  }
}

}  // namespace detail

template <class Body>
void launch_on_gpu(const Body& body, const Launch& launch) {
  cudaFuncAttributes attributes{};
  if (cudaFuncGetAttributes(&attributes, detail::run_units_on_gpu<Body>) != cudaSuccess) return;
  // Whole warps, and no more of them than the kernel's registers allow.
  const u64 warps = lesser<u64>(blocks_for(launch.threads, detail::warp_size),
                                attributes.maxThreadsPerBlock / detail::warp_size);
  const auto threads = static_cast<unsigned>(warps * detail::warp_size);
  const auto blocks = static_cast<unsigned>(lesser(blocks_for(launch.units, threads), launch.max_blocks));
  detail::run_units_on_gpu<<<blocks, threads, 0, static_cast<cudaStream_t>(launch.stream)>>>(body, launch);
}

}  // namespace furrow
