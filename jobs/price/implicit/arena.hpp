// The memory that a device's solves work in. A CPU thread has one block to itself. A GPU's warps claim as
// many pages of a block as they need, and wait for them: those that hold pages are running, so the wait ends.
#pragma once

#include "price/implicit/sweeps.hpp"

namespace furrow::jobs::price::implicit {

struct Arena {
  static constexpr u32 block_pages = 64;

  double* memory;
  u64* claimed;  ///< For each block, a bit for each page.
  u32 blocks;
  u64 page_size;  ///< The largest grid fits in a block.

  /// All the members call work(room for `size` figures). Units with different hints look in different blocks.
  template <class Work>
  FURROW_INLINE void lend([[maybe_unused]] u64 size, [[maybe_unused]] u64 hint, const Work& work) const {
#ifdef __CUDA_ARCH__
    const auto pages = static_cast<u32>(blocks_for(size, page_size));
    const u64 run = ~u64{0} >> (block_pages - pages);
    const u32 page = __shfl_sync(~0U, Warp::member() == 0 ? claim(pages, run, hint) : 0U, 0);
    __threadfence();
    work(memory + page * page_size);
    __threadfence();
    meet();
    if (Warp::member() == 0) atomicAnd(word(page / block_pages), ~(run << page % block_pages));
#else
    work(memory);
#endif
  }

#ifdef __CUDACC__
 private:
  __device__ unsigned long long* word(u32 block) const {
    return reinterpret_cast<unsigned long long*>(claimed + block);
  }

  /// Returns the first page.
  __device__ u32 claim(u32 pages, u64 run, u64 hint) const {
    for (auto block = static_cast<u32>(hint % blocks);; block = (block + 1) % blocks) {
      const u64 seen = *static_cast<volatile u64*>(claimed + block);
      u32 first = 0;
      while (first + pages <= block_pages && (seen & run << first) != 0) first += pages;
      if (first + pages <= block_pages && atomicCAS(word(block), seen, seen | run << first) == seen)
        return block * block_pages + first;
#if __CUDA_ARCH__ >= 700
      __nanosleep(2000);  // Leaves the multiprocessor to the warps that have work.
#endif
    }
  }
#endif
};

}  // namespace furrow::jobs::price::implicit
