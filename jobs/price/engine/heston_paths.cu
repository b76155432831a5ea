#include "furrow/launch.cuh"
#include "price/engine/path_kernel.hpp"

namespace furrow {

using namespace jobs::price;

template void launch_on_gpu(const PathKernel<Heston, false, PseudoSampler, false>&, const Launch&);
template void launch_on_gpu(const PathKernel<Heston, false, SobolSampler, false>&, const Launch&);
template void launch_on_gpu(const PathKernel<Heston, false, PseudoSampler, true>&, const Launch&);
template void launch_on_gpu(const PathKernel<Heston, false, SobolSampler, true>&, const Launch&);
template void launch_on_gpu(const PathKernel<Heston, true, PseudoSampler, false>&, const Launch&);
template void launch_on_gpu(const PathKernel<Heston, true, SobolSampler, false>&, const Launch&);

}  // namespace furrow
