// The path kernels take long to compile, so each has files of its own.
#pragma once

#include "furrow/launch.hpp"
#include "price/path_kernel.hpp"

namespace furrow::jobs::price {

Kernel bind_paths(const Device& device, const PathKernel<PseudoSampler>& body);
Kernel bind_paths(const Device& device, const PathKernel<SobolSampler>& body);

}  // namespace furrow::jobs::price
