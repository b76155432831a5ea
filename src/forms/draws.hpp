// Philox for the lanes of a CPU thread.
#pragma once

#include "furrow/kernels/streams.hpp"

namespace furrow::forms {

/// FormLaunch::Sampling::draw.
void draw_for_lanes(detail::CpuStreams& streams, u32 count, bool is_first);

}  // namespace furrow::forms
