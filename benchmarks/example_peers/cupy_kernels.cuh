// The examples as CuPy's RawKernels, in doubles. Each thread keeps a cuRAND generator between launches, and
// uses every number that it draws. Sums stay in registers until the end.
#include <curand_kernel.h>

#ifdef PHILOX
using Generator = curandStatePhilox4_32_10_t;
#else
using Generator = curandStateXORWOW_t;
#endif
static_assert(sizeof(Generator) <= 64, "the benchmark allots 64 bytes to each");

__device__ unsigned this_thread() { return blockIdx.x * blockDim.x + threadIdx.x; }

__device__ void add_to(double* total, double own) {
  for (int gap = 16; gap > 0; gap /= 2) own += __shfl_down_sync(~0U, own, gap);
  if (threadIdx.x % 32 == 0) atomicAdd(total, own);
}

extern "C" __global__ void seed(Generator* generators) {
  curand_init(1, this_thread(), 0, &generators[this_thread()]);
}

/// A block's histogram.
template <int Bins>
struct Counts {
  unsigned bins[Bins];

  __device__ void clear() {
    for (int bin = threadIdx.x; bin < Bins; bin += blockDim.x) bins[bin] = 0;
    __syncthreads();
  }

  __device__ void add(double place) { atomicAdd(&bins[static_cast<int>(place)], 1); }

  __device__ void move_to(double* totals) const {
    __syncthreads();
    for (int bin = threadIdx.x; bin < Bins; bin += blockDim.x) {
      if (bins[bin] != 0) atomicAdd(&totals[bin], static_cast<double>(bins[bin]));
    }
  }
};

template <bool CountsDepths>
__device__ void send(Generator* generators, int samples, double* totals, double thickness, double albedo) {
  __shared__ Counts<100> depths;
  if (CountsDepths) depths.clear();
  Generator generator = generators[this_thread()];
  int transmitted = 0;
  int reflected = 0;
  for (int sample = 0; sample < samples; ++sample) {
    double depth = 0;
    double cosine = 1;
    while (true) {
      depth -= cosine * log(curand_uniform_double(&generator));
      if (depth > thickness || depth < 0 || curand_uniform_double(&generator) > albedo) break;
      cosine = 2 * curand_uniform_double(&generator) - 1;
    }
    transmitted += depth > thickness;
    reflected += depth < 0;
    if (CountsDepths && depth >= 0 && depth <= thickness && depth < 2) depths.add(depth * 50);
  }
  generators[this_thread()] = generator;
  add_to(&totals[0], transmitted);
  add_to(&totals[1], reflected);
  if (CountsDepths) depths.move_to(totals + 2);
}

extern "C" __global__ void bare_slab(Generator* generators, int samples, double* totals, double thickness,
                                     double albedo) {
  send<false>(generators, samples, totals, thickness, albedo);
}

extern "C" __global__ void slab(Generator* generators, int samples, double* totals, double thickness,
                                double albedo) {
  send<true>(generators, samples, totals, thickness, albedo);
}

/// One point of the curve.
extern "C" __global__ void bit_errors(Generator* generators, int samples, double* totals, double noise) {
  Generator generator = generators[this_thread()];
  double sum = 0;
  double squares = 0;
  for (int sample = 0; sample < samples; ++sample) {
    unsigned word = curand(&generator);
    int errors = 0;
#pragma unroll 2
    for (int pair = 0; pair < 16; ++pair, word >>= 2) {
      const double2 normals = curand_normal2_double(&generator);
      errors += ((word & 1 ? 1.0 : -1.0) + noise * normals.x > 0) != ((word & 1) != 0);
      errors += ((word & 2 ? 1.0 : -1.0) + noise * normals.y > 0) != ((word & 2) != 0);
    }
    sum += errors / 32.0;
    squares += errors * errors / 1024.0;
  }
  generators[this_thread()] = generator;
  add_to(&totals[0], sum);
  add_to(&totals[1], squares);
}

/// The losses are whole numbers below 1,024, so counting each in shared memory gives their quantiles with no
/// sort. Two years share each pair of normals.
extern "C" __global__ void credit_loss(Generator* generators, int samples, double* totals,
                                       const double* __restrict__ exposures,
                                       const double* __restrict__ thresholds, int loans, double correlation) {
  __shared__ Counts<1024> losses;
  losses.clear();
  Generator generator = generators[this_thread()];
  const double common = sqrt(correlation);
  const double own = sqrt(1 - correlation);
  for (int sample = 0; sample < samples; sample += 2) {
    const double2 economy = curand_normal2_double(&generator);
    double2 loss = {0, 0};
#pragma unroll 2
    for (int loan = 0; loan < loans; ++loan) {
      const double2 luck = curand_normal2_double(&generator);
      if (common * economy.x + own * luck.x < thresholds[loan]) loss.x += exposures[loan];
      if (common * economy.y + own * luck.y < thresholds[loan]) loss.y += exposures[loan];
    }
    losses.add(loss.x);
    losses.add(loss.y);
  }
  generators[this_thread()] = generator;
  losses.move_to(totals);
}
