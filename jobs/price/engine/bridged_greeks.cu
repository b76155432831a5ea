// These carry the most derivatives, so jobs/CMakeLists.txt leaves them all the registers.
#include "furrow/launch.cuh"
#include "price/engine/path_kernel.hpp"

namespace furrow {

using namespace jobs::price;

template void launch_on_gpu(const PathKernel<BlackScholes, true, PseudoSampler, true>&, const Launch&);
template void launch_on_gpu(const PathKernel<BlackScholes, true, SobolSampler, true>&, const Launch&);
template void launch_on_gpu(const PathKernel<Heston, true, PseudoSampler, true>&, const Launch&);
template void launch_on_gpu(const PathKernel<Heston, true, SobolSampler, true>&, const Launch&);
template void launch_on_gpu(const PathKernel<Merton, true, PseudoSampler, true>&, const Launch&);
template void launch_on_gpu(const PathKernel<Merton, true, SobolSampler, true>&, const Launch&);

}  // namespace furrow
