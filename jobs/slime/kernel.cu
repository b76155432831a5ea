#include "furrow/launch.cuh"
#include "slime/farm_kernel.hpp"
#include "slime/pair_kernel.hpp"
#include "slime/place_kernel.hpp"
#include "slime/rank_kernel.hpp"
#include "slime/scan_kernel.hpp"
#include "slime/solve_kernel.hpp"

template void furrow::launch_on_gpu(const jobs::slime::ScanKernel&, const Launch&);
template void furrow::launch_on_gpu(const jobs::slime::SolveKernel&, const Launch&);
template void furrow::launch_on_gpu(const jobs::slime::PlaceKernel&, const Launch&);
template void furrow::launch_on_gpu(const jobs::slime::FarmKernel&, const Launch&);
template void furrow::launch_on_gpu(const jobs::slime::RankKernel&, const Launch&);
template void furrow::launch_on_gpu(const jobs::slime::PairKernel&, const Launch&);
