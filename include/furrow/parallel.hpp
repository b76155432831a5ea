// Spreads host work, such as planning the rows of a large table, over the cores.
#pragma once

#include <functional>

#include "furrow/portable.hpp"

namespace furrow {

/// Cuts 0 to `count` into blocks of `block_size`, and calls `work` once for each, on all the cores that the
/// process may use. The blocks do not depend on the number of cores. A single block, or a call from within a
/// block, runs on the caller's thread. If blocks throw, later ones may be left out, and the exception of the
/// lowest is rethrown.
void for_each_block(u64 count, const std::function<void(u64 begin, u64 end)>& work, u64 block_size = 512);

}  // namespace furrow
