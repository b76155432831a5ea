// Steps that write to a launch's tally, for kernels that work on whole arrays.
#pragma once

#include "furrow/launch.hpp"

namespace furrow::jobs {

/// What a sorter returns for an item that is not counted.
inline constexpr u32 no_cell = ~u32{0};

/// Defined in counting.cuh.
template <class Sorter>
void count_cells_on_gpu(const Launch& launch, u32 count, const Sorter& sorter, u64* counts);

/// Adds 1 to counts[sorter(item)] for each of `count` items. Sorter::cells is the number of cells.
template <class Sorter>
void count_cells([[maybe_unused]] const Launch& launch, u32 count, const Sorter& sorter, u64* counts) {
#ifdef FURROW_WITH_CUDA
  if (launch.stream != nullptr) return count_cells_on_gpu(launch, count, sorter, counts);
#endif
  vectorised([&] {
    const Sorter own = sorter;  // The counts cannot alias a copy.
    for (u32 item = 0; item < count; ++item) {
      const u32 cell = own(item);
      if (cell != no_cell) ++counts[cell];
    }
  });
}

struct AddToWord {
  u64* word;
  u64 amount;

  FURROW_INLINE void operator()(u64 /*index*/) const { SharedTally{word}.add(0, amount); }
};

/// Puts what the host has counted or measured into a tally on the launch's device.
inline void add_to_word(const Launch& launch, u64* word, u64 amount) {
  for_each_index(launch, 1, AddToWord{word, amount});
}

}  // namespace furrow::jobs
