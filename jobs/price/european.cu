#include "furrow/launch.cuh"
#include "price/european_kernel.hpp"

namespace furrow {

using namespace jobs::price;

template void launch_on_gpu(const EuropeanKernel<double, 1, 1>&, const Launch&);
template void launch_on_gpu(const EuropeanKernel<float, 1, 1>&, const Launch&);
template void launch_on_gpu(const EuropeanKernel<double, controlled_series, 1>&, const Launch&);
template void launch_on_gpu(const EuropeanKernel<double, controlled_series, 2>&, const Launch&);
template void launch_on_gpu(const EuropeanKernel<double, all_series, 1>&, const Launch&);
template void launch_on_gpu(const EuropeanKernel<double, all_series, 2>&, const Launch&);
template void launch_on_gpu(const SobolEuropeanKernel<controlled_series, 1>&, const Launch&);
template void launch_on_gpu(const SobolEuropeanKernel<controlled_series, 2>&, const Launch&);
template void launch_on_gpu(const SobolEuropeanKernel<all_series, 1>&, const Launch&);
template void launch_on_gpu(const SobolEuropeanKernel<all_series, 2>&, const Launch&);

}  // namespace furrow
