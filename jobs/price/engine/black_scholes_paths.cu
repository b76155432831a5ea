#include "furrow/launch.cuh"
#include "price/engine/path_kernel.hpp"

namespace furrow {

using namespace jobs::price;

template void launch_on_gpu(const PathKernel<BlackScholes, false, PseudoSampler, false>&, const Launch&);
template void launch_on_gpu(const PathKernel<BlackScholes, false, SobolSampler, false>&, const Launch&);
template void launch_on_gpu(const PathKernel<BlackScholes, false, PseudoSampler, true>&, const Launch&);
template void launch_on_gpu(const PathKernel<BlackScholes, false, SobolSampler, true>&, const Launch&);
template void launch_on_gpu(const PathKernel<BlackScholes, true, PseudoSampler, false>&, const Launch&);
template void launch_on_gpu(const PathKernel<BlackScholes, true, SobolSampler, false>&, const Launch&);

}  // namespace furrow
