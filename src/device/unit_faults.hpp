// Names the units at fault when a job's code throws or crashes.
#pragma once

#include <functional>

#include "work/range_set.hpp"

namespace furrow {

/// Rethrows what `work` throws, with the units.
void naming_units(Range units, const std::function<void()>& work);

/// Those of this thread's naming_units, or none. A signal handler may ask.
Range units_in_hand();

}  // namespace furrow
