#include "common/counting.cuh"

template void furrow::for_each_on_gpu(const Launch&, u64, const jobs::AddToWord&);
