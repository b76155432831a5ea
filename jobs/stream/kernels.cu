#include <cub/block/block_reduce.cuh>
#include <limits>

#include "furrow/launch.cuh"
#include "stream/kernels.hpp"

namespace furrow {
namespace jobs::stream {
namespace {

constexpr unsigned block_threads = 256;
constexpr unsigned terms_per_thread = 8;

__device__ void add_atomically(double* sum, double term) {
#if __CUDA_ARCH__ >= 600
  atomicAdd(sum, term);
#else
  auto* bits = reinterpret_cast<unsigned long long*>(sum);
  for (unsigned long long seen = *bits, assumed = ~seen; seen != assumed;) {
    assumed = seen;
    seen = atomicCAS(bits, assumed, bits_as<u64>(bits_as<double>(assumed) + term));
  }
#endif
}

template <class Term>
__global__ void sum_in_blocks(const FURROW_GRID_CONSTANT Term term, u64 count, double* sum) {
  const u64 first = u64{blockIdx.x} * block_threads * terms_per_thread + threadIdx.x;
  double own = 0;
  if (first + (terms_per_thread - 1) * block_threads <
      count) {  // Without a test between them, the reads overlap.
#pragma unroll
    for (unsigned turn = 0; turn < terms_per_thread; ++turn) own += term(first + turn * block_threads);
  } else {
    for (u64 index = first; index < count; index += block_threads) own += term(index);
  }
  const double total = cub::BlockReduce<double, block_threads>().Sum(own);
  if (threadIdx.x == 0) add_atomically(sum, total);
}

}  // namespace

template <class Term>
void sum_on_gpu(const Launch& launch, u64 count, const Term& term, double* sum) {
  const auto blocks = static_cast<unsigned>(blocks_for(count, block_threads * terms_per_thread));
  sum_in_blocks<<<blocks, block_threads, 0, static_cast<cudaStream_t>(launch.stream)>>>(term, count, sum);
}

/// The runner reports an error of these calls, after the launch.
double take_from_gpu(const Launch& launch, double* sum) {
  auto* stream = static_cast<cudaStream_t>(launch.stream);
  double value = std::numeric_limits<double>::quiet_NaN();
  cudaMemcpyAsync(&value, sum, sizeof value, cudaMemcpyDeviceToHost, stream);
  cudaMemsetAsync(sum, 0, sizeof value, stream);
  cudaStreamSynchronize(stream);
  return value;
}

}  // namespace jobs::stream

using namespace jobs::stream;

template void for_each_on_gpu(const Launch&, u64, const Clear&);

#define FURROW_STREAM_KERNELS(Real)                                                          \
  template void for_each_on_gpu(const Launch&, u64, const Fill<Real>&);                      \
  template void for_each_on_gpu(const Launch&, u64, const Apply<Real, Function::copy>&);     \
  template void for_each_on_gpu(const Launch&, u64, const Apply<Real, Function::mul>&);      \
  template void for_each_on_gpu(const Launch&, u64, const Apply<Real, Function::add>&);      \
  template void for_each_on_gpu(const Launch&, u64, const Apply<Real, Function::triad>&);    \
  template void for_each_on_gpu(const Launch&, u64, const Apply<Real, Function::nstream>&);  \
  template void jobs::stream::sum_on_gpu(const Launch&, u64, const Product<Real>&, double*); \
  template void jobs::stream::sum_on_gpu(const Launch&, u64, const Wrong<Real>&, double*);

FURROW_STREAM_KERNELS(float)
FURROW_STREAM_KERNELS(double)

}  // namespace furrow
