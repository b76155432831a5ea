#pragma once

#include <functional>
#include <future>
#include <vector>

#include "furrow/portable.hpp"

namespace furrow {

/// Calls `step` for 0 to `count`, many at a time. It is for steps that wait for a disk, and not for a core.
inline void side_by_side(u64 count, const std::function<void(u64)>& step) {
  constexpr u64 at_once = 64;
  for (u64 first = 0; first < count; first += at_once) {
    std::vector<std::future<void>> batch;
    for (u64 index = first; index < lesser(first + at_once, count); ++index)
      batch.push_back(std::async(std::launch::async, step, index));
    for (std::future<void>& ended : batch) ended.get();
  }
}

}  // namespace furrow
