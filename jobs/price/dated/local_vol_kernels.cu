#include "furrow/launch.cuh"
#include "price/dated/book.hpp"

namespace furrow {

using namespace jobs::price;

template void launch_on_gpu(const DatedKernel<LocalVol, false, false>&, const Launch&);
template void launch_on_gpu(const DatedKernel<LocalVol, false, true>&, const Launch&);
template void launch_on_gpu(const DatedKernel<LocalVol, true, false>&, const Launch&);
template void launch_on_gpu(const DatedKernel<LocalVol, true, true>&, const Launch&);

}  // namespace furrow
