// The kernel of furrow::monte_carlo.
#pragma once

#include "furrow/kernels/gpu_sampler.hpp"
#ifndef __CUDACC_RTC__
#include "furrow/kernels/cpu_sampler.hpp"
#endif

namespace furrow {

template <class Function>
struct Sampler {
#ifndef __CUDACC_RTC__
  static void on_cpu(const FormLaunch& launch) { detail::sample_on_cpu<Function>(launch); }
#endif
#ifdef __CUDACC__
  __device__ __forceinline__ static void on_gpu(const FormLaunch& launch) {
    detail::sample_on_gpu<Function>(launch);
  }
#endif
};

}  // namespace furrow
