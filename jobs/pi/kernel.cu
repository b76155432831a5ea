#include "furrow/launch.cuh"
#include "pi/kernel.hpp"

template void furrow::launch_on_gpu(const jobs::PiKernel&, const Launch&);
