#include "price/implicit/kernel.hpp"

namespace furrow::jobs::price::implicit {

Kernel bind_kernel(const Device& device, const GridKernel& kernel) { return device.bind(kernel); }

}  // namespace furrow::jobs::price::implicit
