#include "furrow/launch.hpp"
#include "kernel.hpp"

template void furrow::launch_on_gpu(const chain::WeightedSums&, const Launch&);
