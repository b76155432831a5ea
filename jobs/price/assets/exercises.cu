#include "furrow/launch.cuh"
#include "price/assets/exercise_kernels.hpp"

namespace furrow {

using namespace jobs::price::multi;

template void launch_on_gpu(const FitKernel&, const Launch&);
template void launch_on_gpu(const DualKernel&, const Launch&);
template void launch_on_gpu(const HoldKernel<false>&, const Launch&);

}  // namespace furrow
