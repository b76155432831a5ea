#include "furrow/launch.cuh"
#include "price/european_kernel.hpp"

template void furrow::launch_on_gpu(const jobs::price::EuropeanKernel<double>&, const Launch&);
template void furrow::launch_on_gpu(const jobs::price::EuropeanKernel<float>&, const Launch&);
