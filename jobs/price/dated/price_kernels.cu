#include "furrow/launch.cuh"
#include "price/dated/book.hpp"

namespace furrow {

using namespace jobs::price;

template void launch_on_gpu(const DatedKernel<BlackScholes, false, false>&, const Launch&);
template void launch_on_gpu(const DatedKernel<BlackScholes, true, false>&, const Launch&);
template void launch_on_gpu(const DatedKernel<Heston, false, false>&, const Launch&);
template void launch_on_gpu(const DatedKernel<Heston, true, false>&, const Launch&);
template void launch_on_gpu(const DatedKernel<Merton, false, false>&, const Launch&);
template void launch_on_gpu(const DatedKernel<Merton, true, false>&, const Launch&);
template void launch_on_gpu(const DatedKernel<LocalVol, false, false>&, const Launch&);
template void launch_on_gpu(const DatedKernel<LocalVol, true, false>&, const Launch&);

}  // namespace furrow
