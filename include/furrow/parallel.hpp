// Spreads host work, such as planning the rows of a large table, over the cores.
#pragma once

#include <functional>
#include <vector>

#include "furrow/portable.hpp"

namespace furrow {

inline constexpr u64 usual_block_size = 512;

/// Cuts 0 to `count` into blocks of `block_size`, and calls `work` once for each, on all the cores that the
/// process may use. The blocks do not depend on the number of cores, and a single one runs on the caller's
/// thread. If blocks throw, later ones may be left out, and the exception of the lowest is rethrown.
void for_each_block(u64 count, const std::function<void(u64 begin, u64 end)>& work,
                    u64 block_size = usual_block_size);

/// What is left to do for a block, once those before it are done with.
using InOrder = std::function<void()>;

/// The same, for work that ends in a step such as a write or a sum of floats. Those steps run one at a time,
/// in the order of the blocks, and none runs after a block has thrown.
void for_each_block_in_order(u64 count, const std::function<InOrder(u64 begin, u64 end)>& work,
                             u64 block_size = usual_block_size);

/// Has all the cores take the pages of memory that holds nothing yet. The first touch of a page costs several
/// times as much as filling it.
void touch_pages(void* unused, std::size_t bytes);

/// A vector of `size` blank values, made quickly however large it is.
template <class T>
std::vector<T> large_vector(std::size_t size) {
  std::vector<T> values;
  values.reserve(size);
  touch_pages(values.data(), size * sizeof(T));
  values.resize(size);
  return values;
}

}  // namespace furrow
