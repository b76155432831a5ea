#include "furrow/launch.cuh"
#include "price/engine/path_kernel.hpp"

namespace furrow {

using namespace jobs::price;

template void launch_on_gpu(const PathKernel<Merton, PseudoSampler, false>&, const Launch&);
template void launch_on_gpu(const PathKernel<Merton, PseudoSampler, true>&, const Launch&);
template void launch_on_gpu(const PathKernel<Merton, SobolSampler, false>&, const Launch&);
template void launch_on_gpu(const PathKernel<Merton, SobolSampler, true>&, const Launch&);

}  // namespace furrow
