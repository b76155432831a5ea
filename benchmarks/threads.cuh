// The simplest launcher: a fixed number of threads, each of which returns its part of a sum.
#pragma once

#include <thrust/device_vector.h>
#include <thrust/reduce.h>

#include "baseline.hpp"

namespace furrow::bench {

/// Several times what any GPU holds at once.
inline constexpr u64 threads = u64{1} << 21;

template <class Part>
__global__ void store_parts(Part part, double* parts) {
  const u64 thread = u64{blockIdx.x} * blockDim.x + threadIdx.x;
  parts[thread] = part(thread);
}

/// Thrust throws if a kernel has failed.
template <class Part>
double sum_over_threads(const Part& part) {
  thrust::device_vector<double> parts(threads);
  store_parts<<<threads / 256, 256>>>(part, parts.data().get());
  if (const cudaError_t error = cudaGetLastError(); error != cudaSuccess)
    throw std::runtime_error(cudaGetErrorString(error));
  return thrust::reduce(parts.begin(), parts.end());
}

/// A baseline in which each thread does Part::batch things for each step of the scale. Each counts as
/// Part::items.
template <class Part>
Work mean_over_threads(u64 scale) {
  const auto things = static_cast<double>(threads * Part::batch * scale);
  return {things * Part::items, sum_over_threads(Part{Part::batch * scale}) / things};
}

}  // namespace furrow::bench
