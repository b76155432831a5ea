#include "furrow/launch.cuh"
#include "price/grid/kernel.hpp"

template void furrow::launch_on_gpu(const jobs::price::grid::GridKernel&, const Launch&);
