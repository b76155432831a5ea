#include "common/counting.cuh"
#include "pi/batches.hpp"

namespace furrow {

template void launch_on_gpu(const jobs::PiKernel&, const Launch&);
template void for_each_on_gpu(const Launch&, u64, const jobs::ScorePoints&);
template void jobs::count_cells_on_gpu(const Launch&, u32, const jobs::SortPoints&, u64*);
template void jobs::count_cells_on_gpu(const Launch&, u32, const jobs::SortScores&, u64*);

}  // namespace furrow
