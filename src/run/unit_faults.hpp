// Names the units at fault when a job's code throws or crashes.
#pragma once

#include <functional>

#include "run/range_set.hpp"

namespace furrow {

/// Rethrows what `work` throws, with the units. If it crashes, they are printed before the process dies.
void naming_units(Range units, const std::function<void()>& work);

}  // namespace furrow
