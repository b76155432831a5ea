#include "furrow/launch.cuh"
#include "price/dated/book.hpp"

namespace furrow {

using namespace jobs::price;

template void launch_on_gpu(const DatedKernel<Merton, false, false>&, const Launch&);
template void launch_on_gpu(const DatedKernel<Merton, false, true>&, const Launch&);
template void launch_on_gpu(const DatedKernel<Merton, true, false>&, const Launch&);
template void launch_on_gpu(const DatedKernel<Merton, true, true>&, const Launch&);

}  // namespace furrow
