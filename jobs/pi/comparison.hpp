#pragma once

#include "furrow/job.hpp"
#include "pi/kernel.hpp"

namespace furrow::jobs {

/// `pi --compare`: times every engine and method on the first device, and each engine on one CPU core.
std::unique_ptr<Job> pi_comparison(PiKernel fused, u64 seed);

}  // namespace furrow::jobs
