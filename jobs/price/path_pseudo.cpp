#include "price/path_launch.hpp"

namespace furrow::jobs::price {

Kernel bind_paths(const Device& device, const PathKernel<PseudoSampler>& body) { return device.bind(body); }

}  // namespace furrow::jobs::price
