// Kernels as one would first write them, with cuRAND and libdevice.
#include <curand.h>
#include <curand_kernel.h>
#include <thrust/count.h>
#include <thrust/host_vector.h>

#include <algorithm>
#include <memory>

#include "slime/rule.hpp"
#include "threads.cuh"

namespace furrow::bench {
namespace {

using jobs::slime::chunk_term;
using jobs::slime::is_slime;

__device__ curandStatePhilox4_32_10_t philox_for(u64 thread) {
  curandStatePhilox4_32_10_t state;
  curand_init(1, thread, 0, &state);
  return state;
}

struct European64 {
  static constexpr u64 batch = 64;
  static constexpr double items = 1;
  u64 count;

  __device__ double operator()(u64 thread) const {
    auto state = philox_for(thread);
    double sum = 0;
    for (u64 path = 0; path < count; path += 2) {
      const double2 pair = curand_normal2_double(&state);
      for (const double normal : {pair.x, pair.y})
        sum += fmax(spot * exp(rate - vol * vol / 2 + vol * normal) - strike, 0.0);
    }
    return exp(-rate) * sum;
  }
};

struct European32 {
  static constexpr u64 batch = 64;
  static constexpr double items = 1;
  u64 count;

  __device__ double operator()(u64 thread) const {
    constexpr auto drift = static_cast<float>(rate - vol * vol / 2);
    auto state = philox_for(thread);
    float sum = 0;
    for (u64 path = 0; path < count; path += 4) {
      const float4 four = curand_normal4(&state);
      for (const float normal : {four.x, four.y, four.z, four.w})
        sum += fmaxf(float{spot} * expf(drift + static_cast<float>(vol) * normal) - float{strike}, 0);
    }
    return exp(-rate) * sum;
  }
};

struct Asian {
  static constexpr u64 batch = 1;
  static constexpr int dates = 52;
  static constexpr double items = dates;
  u64 count;

  __device__ double operator()(u64 thread) const {
    auto state = philox_for(thread);
    const double deviation = vol / sqrt(items);
    double sum = 0;
    for (u64 path = 0; path < count; ++path) {
      double price = spot;
      double total = 0;
      for (int date = 0; date < dates; date += 2) {
        const double2 pair = curand_normal2_double(&state);
        for (const double normal : {pair.x, pair.y})
          total += price *= exp((rate - vol * vol / 2) / dates + deviation * normal);
      }
      sum += fmax(total / dates - strike, 0.0);
    }
    return exp(-rate) * sum;
  }
};

/// Andersen's QE scheme with his martingale correction, in his notation.
struct Heston {
  static constexpr u64 batch = 1;
  static constexpr int steps = 32;
  static constexpr double items = steps;
  u64 count;

  __device__ double operator()(u64 thread) const {
    constexpr double kappa = 1.5, theta = 0.06, xi = 0.9, rho = -0.7, dt = 1.0 / steps;
    constexpr double k2 = dt / 2 * (kappa * rho / xi - 0.5) + rho / xi, k3 = dt / 2 * (1 - rho * rho),
                     big_a = k2 + k3 / 2;
    const double decay = exp(-kappa * dt);
    auto state = philox_for(thread);
    double sum = 0;
    for (u64 path = 0; path < count; ++path) {
      double v = vol * vol;
      double x = 0;
      for (int step = 0; step < steps; ++step) {
        const double2 z = curand_normal2_double(&state);
        const double m = theta + (v - theta) * decay;
        const double psi = (v * decay + theta / 2 * (1 - decay)) * (xi * xi / kappa) * (1 - decay) / (m * m);
        double next = 0;
        double log_mean = 0;
        if (psi <= 1.5) {
          const double b2 = 2 / psi - 1 + sqrt(2 / psi * (2 / psi - 1));
          const double a = m / (1 + b2);
          next = a * (sqrt(b2) + z.x) * (sqrt(b2) + z.x);
          log_mean = big_a * b2 * a / (1 - 2 * big_a * a) - log(1 - 2 * big_a * a) / 2;
        } else {
          const double p = (psi - 1) / (psi + 1);
          const double beta = (1 - p) / m;
          next = fmax(log((1 - p) / curand_uniform_double(&state)) / beta, 0.0);
          log_mean = log(p + beta * (1 - p) / (beta - big_a));
        }
        x += rate * dt - log_mean - k3 / 2 * v + k2 * next + sqrt(k3 * (v + next)) * z.y;
        v = next;
      }
      sum += fmax(spot * exp(x) - strike, 0.0);
    }
    return exp(-rate) * sum;
  }
};

/// The default 5×5 square, cell by cell until one is not slime.
struct Scan {
  static constexpr u64 batch = 256;
  static constexpr double items = 1;
  u64 count;
  Array<u64, 25> terms{};

  explicit Scan(u64 seeds) : count(seeds) {
    for (int cell = 0; cell < 25; ++cell) terms[cell] = chunk_term(51069 + cell % 5, 419124 + cell / 5);
  }

  __device__ double operator()(u64 thread) const {
    u32 matches = 0;
    for (u64 seed = thread; seed < count * threads; seed += threads) {
      bool all = true;
#pragma unroll
      for (int cell = 0; cell < 25; ++cell) all = all && is_slime(seed, terms[cell]);
      matches += all ? 1 : 0;
    }
    return matches;
  }
};

/// Each centre looks at its own 192 chunks.
struct Farms {
  static constexpr u64 batch = 1;
  static constexpr double items = 1;
  u64 count;

  __device__ double operator()(u64 thread) const {
    const i64 x = static_cast<i64>(thread) - (1 << 20);
    u32 matches = 0;
    for (i64 z = 0; z < static_cast<i64>(count); ++z) {
      int slime = 0;
      for (int dz = -8; dz <= 8; ++dz) {
        for (int dx = -8; dx <= 8; ++dx) {
          const int square = dx * dx + dz * dz;
          if (square > 1 && square <= 64) slime += is_slime(1, chunk_term(x + dx, z + dz)) ? 1 : 0;
        }
      }
      matches += slime >= 39 ? 1 : 0;
    }
    return matches;
  }
};

void check(curandStatus_t status) {
  if (status != CURAND_STATUS_SUCCESS) throw std::runtime_error("curandStatus " + std::to_string(status));
}

auto generator_of(curandRngType_t type) {
  curandGenerator_t generator = nullptr;
  check(curandCreateGenerator(&generator, type));
  return std::unique_ptr<curandGenerator_st, decltype(&curandDestroyGenerator)>(generator,
                                                                                curandDestroyGenerator);
}

struct IsInside {
  __host__ __device__ bool operator()(double2 point) const {
    return point.x * point.x + point.y * point.y < 1;
  }
};

template <curandRngType_t Engine>
Work generate_then_count(u64 scale) {
  constexpr u64 batch = u64{1} << 26;
  const auto generator = generator_of(Engine);
  thrust::device_vector<double2> points(batch);
  double hits = 0;
  for (u64 turn = 0; turn < scale; ++turn) {
    check(curandGenerateUniformDouble(generator.get(), reinterpret_cast<double*>(points.data().get()),
                                      2 * batch));
    hits += static_cast<double>(thrust::count_if(points.begin(), points.end(), IsInside{}));
  }
  return {static_cast<double>(scale * batch), 4 * hits / static_cast<double>(scale * batch)};
}

Work count_on_host(u64 scale) {
  constexpr u64 batch = u64{1} << 24;
  const auto generator = generator_of(CURAND_RNG_PSEUDO_PHILOX4_32_10);
  thrust::device_vector<double> values(batch);
  thrust::host_vector<double> copy(batch);
  std::vector<u64> cells(1002);
  for (u64 turn = 0; turn < scale; ++turn) {
    check(curandGenerateNormalDouble(generator.get(), values.data().get(), batch, 0, 1));
    copy = values;
    for (const double value : copy)
      ++cells[static_cast<u64>(std::clamp((value + 6) * (1000.0 / 12) + 1, 0.0, 1001.0))];
  }
  return {static_cast<double>(scale * batch),
          static_cast<double>(cells[500]) / static_cast<double>(scale * batch)};
}

}  // namespace

Baselines plain_gpu_baselines() {
  return {{"gpu-european-f64", mean_over_threads<European64>},
          {"gpu-european-f32", mean_over_threads<European32>},
          {"gpu-asian", mean_over_threads<Asian>},
          {"gpu-heston", mean_over_threads<Heston>},
          {"gpu-scan", mean_over_threads<Scan>},
          {"gpu-farms", mean_over_threads<Farms>},
          {"gpu-pi-philox", generate_then_count<CURAND_RNG_PSEUDO_PHILOX4_32_10>},
          {"gpu-pi-xorwow", generate_then_count<CURAND_RNG_PSEUDO_XORWOW>},
          {"gpu-pi-mrg32k3a", generate_then_count<CURAND_RNG_PSEUDO_MRG32K3A>},
          {"gpu-count-on-host", count_on_host}};
}

}  // namespace furrow::bench
