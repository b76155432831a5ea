#pragma once

#include "rngtest/suite.hpp"

namespace furrow::jobs::rngtest {

/// The kernel: it makes a unit's values a block at a time, and counts them on the device.
Kernel load_counter(const Suite& suite, Device& device);

}  // namespace furrow::jobs::rngtest
