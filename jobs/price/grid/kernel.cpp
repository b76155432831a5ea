#include "price/grid/kernel.hpp"

namespace furrow::jobs::price::grid {

Kernel bind_grid(const Device& device, const GridKernel& kernel) { return device.bind(kernel); }

}  // namespace furrow::jobs::price::grid
