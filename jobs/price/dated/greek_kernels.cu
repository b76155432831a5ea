// These carry the most derivatives, so jobs/CMakeLists.txt leaves them all the registers.
#include "furrow/launch.cuh"
#include "price/dated/book.hpp"

namespace furrow {

using namespace jobs::price;

template void launch_on_gpu(const DatedKernel<BlackScholes, false, true>&, const Launch&);
template void launch_on_gpu(const DatedKernel<BlackScholes, true, true>&, const Launch&);
template void launch_on_gpu(const DatedKernel<Heston, false, true>&, const Launch&);
template void launch_on_gpu(const DatedKernel<Heston, true, true>&, const Launch&);
template void launch_on_gpu(const DatedKernel<Merton, false, true>&, const Launch&);
template void launch_on_gpu(const DatedKernel<Merton, true, true>&, const Launch&);
template void launch_on_gpu(const DatedKernel<LocalVol, false, true>&, const Launch&);
template void launch_on_gpu(const DatedKernel<LocalVol, true, true>&, const Launch&);

}  // namespace furrow
