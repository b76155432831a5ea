#include "common/counting.cuh"
#include "rngtest/order.hpp"
#include "rngtest/own_values.hpp"

namespace furrow {

using namespace jobs::rngtest;

template void for_each_on_gpu(const Launch&, u64, const MakeWords&);
template void for_each_on_gpu(const Launch&, u64, const MakeReals<float>&);
template void for_each_on_gpu(const Launch&, u64, const MakeReals<double>&);
template void for_each_on_gpu(const Launch&, u64, const KeepPairs&);
template void for_each_on_gpu(const Launch&, u64, const SpaceBirthdays&);
template void for_each_on_gpu(const Launch&, u64, const TakeProbes&);
template void jobs::count_cells_on_gpu(const Launch&, u32, const SortValues&, u64*);
template void jobs::count_cells_on_gpu(const Launch&, u32, const SortBytes&, u64*);
template void jobs::count_cells_on_gpu(const Launch&, u32, const SortPairs&, u64*);
template void jobs::count_cells_on_gpu(const Launch&, u32, const SortTriples&, u64*);
template void jobs::count_cells_on_gpu(const Launch&, u32, const SortGaps&, u64*);
template void jobs::count_cells_on_gpu(const Launch&, u32, const SortLags&, u64*);
template void jobs::count_cells_on_gpu(const Launch&, u32, const SortSpacings&, u64*);
template void jobs::count_cells_on_gpu(const Launch&, u32, const SortRepeats&, u64*);

}  // namespace furrow
