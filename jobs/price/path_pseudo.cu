#include "furrow/launch.cuh"
#include "price/path_kernel.hpp"

template void furrow::launch_on_gpu(const jobs::price::PathKernel<jobs::price::PseudoSampler>&,
                                    const Launch&);
