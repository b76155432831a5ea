#include "furrow/launch.cuh"
#include "slime/scan_kernel.hpp"
#include "slime/solve_kernel.hpp"
#include "slime/world_kernels.hpp"

template void furrow::launch_on_gpu(const jobs::slime::ScanKernel&, const Launch&);
template void furrow::launch_on_gpu(const jobs::slime::SolveKernel&, const Launch&);
template void furrow::launch_on_gpu(const jobs::slime::PlaceKernel&, const Launch&);
template void furrow::launch_on_gpu(const jobs::slime::FarmKernel&, const Launch&);
