#include "furrow/launch.cuh"
#include "price/implicit/kernel.hpp"

namespace furrow {

template void launch_on_gpu(const jobs::price::implicit::GridKernel&, const Launch&);

}  // namespace furrow
