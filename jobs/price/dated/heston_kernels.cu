#include "furrow/launch.cuh"
#include "price/dated/book.hpp"

namespace furrow {

using namespace jobs::price;

template void launch_on_gpu(const DatedKernel<Heston, false, false>&, const Launch&);
template void launch_on_gpu(const DatedKernel<Heston, false, true>&, const Launch&);
template void launch_on_gpu(const DatedKernel<Heston, true, false>&, const Launch&);
template void launch_on_gpu(const DatedKernel<Heston, true, true>&, const Launch&);

}  // namespace furrow
