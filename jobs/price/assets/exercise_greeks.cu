#include "furrow/launch.cuh"
#include "price/assets/exercise_kernels.hpp"

namespace furrow {

using namespace jobs::price::multi;

template void launch_on_gpu(const HoldKernel<true>&, const Launch&);

}  // namespace furrow
