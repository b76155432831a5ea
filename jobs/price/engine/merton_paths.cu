#include "furrow/launch.cuh"
#include "price/engine/path_kernel.hpp"

namespace furrow {

using namespace jobs::price;

template void launch_on_gpu(const PathKernel<Merton, false, PseudoSampler, false>&, const Launch&);
template void launch_on_gpu(const PathKernel<Merton, false, SobolSampler, false>&, const Launch&);
template void launch_on_gpu(const PathKernel<Merton, false, PseudoSampler, true>&, const Launch&);
template void launch_on_gpu(const PathKernel<Merton, false, SobolSampler, true>&, const Launch&);
template void launch_on_gpu(const PathKernel<Merton, true, PseudoSampler, false>&, const Launch&);
template void launch_on_gpu(const PathKernel<Merton, true, SobolSampler, false>&, const Launch&);

}  // namespace furrow
