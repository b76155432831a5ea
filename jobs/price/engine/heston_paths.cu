#include "furrow/launch.cuh"
#include "price/engine/path_kernel.hpp"

namespace furrow {

using namespace jobs::price;

template void launch_on_gpu(const PathKernel<Heston, PseudoSampler, false>&, const Launch&);
template void launch_on_gpu(const PathKernel<Heston, PseudoSampler, true>&, const Launch&);
template void launch_on_gpu(const PathKernel<Heston, SobolSampler, false>&, const Launch&);
template void launch_on_gpu(const PathKernel<Heston, SobolSampler, true>&, const Launch&);

}  // namespace furrow
