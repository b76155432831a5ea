#include "furrow/launch.cuh"
#include "price/dated/book.hpp"

namespace furrow {

using namespace jobs::price;

template void launch_on_gpu(const DatedKernel<BlackScholes, false, false>&, const Launch&);
template void launch_on_gpu(const DatedKernel<BlackScholes, false, true>&, const Launch&);
template void launch_on_gpu(const DatedKernel<BlackScholes, true, false>&, const Launch&);
template void launch_on_gpu(const DatedKernel<BlackScholes, true, true>&, const Launch&);

}  // namespace furrow
