#include "furrow/launch.cuh"
#include "slime/scan_kernel.hpp"

template void furrow::launch_on_gpu(const jobs::slime::ScanKernel&, const Launch&);
