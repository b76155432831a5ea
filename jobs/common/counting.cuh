// A block counts in its shared memory, where an atomic addition costs a few cycles, and adds to the tally
// once.
#pragma once

#include "common/counting.hpp"
#include "furrow/launch.cuh"

namespace furrow::jobs {

template <class Sorter>
__global__ void count_in_blocks(const FURROW_GRID_CONSTANT Sorter sorter, u32 count, SharedTally tally) {
  __shared__ u32 counts[Sorter::cells];
  for (u32 cell = threadIdx.x; cell < Sorter::cells; cell += blockDim.x) counts[cell] = 0;
  __syncthreads();
  for (u32 item = blockIdx.x * blockDim.x + threadIdx.x; item < count; item += gridDim.x * blockDim.x) {
    const u32 cell = sorter(item);
    if (cell != no_cell) atomicAdd(counts + cell, 1U);
  }
  __syncthreads();
  for (u32 cell = threadIdx.x; cell < Sorter::cells; cell += blockDim.x) tally.add(cell, counts[cell]);
}

template <class Sorter>
void count_cells_on_gpu(const Launch& launch, u32 count, const Sorter& sorter, u64* counts) {
  constexpr u64 items_per_thread = 32;
  detail::start_threads(count_in_blocks<Sorter>, launch, blocks_for(count, items_per_thread), sorter, count,
                        SharedTally{counts});
}

}  // namespace furrow::jobs
