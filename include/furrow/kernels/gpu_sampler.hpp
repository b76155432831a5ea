// Monte Carlo on a GPU: a thread for each unit.
#pragma once

#include "furrow/kernels/sampling.hpp"
#include "furrow/kernels/streams.hpp"

namespace furrow::detail {

/// One thread's unit.
template <class Function>
class GpuUnit {
 public:
  FURROW_INLINE GpuUnit(const FormLaunch& launch, Unit unit, KeepersOf<Function>& keepers)
      : launch_(launch), unit_(unit), own_(launch, unit.group, keepers), sums_(launch, unit.group) {}

  /// A thread that has no unit is not `real`.
  FURROW_INLINE void run(const Room& room, bool real) {
    const auto count = static_cast<u32>(real ? SampleUnits::items_in(unit_.index, 1, launch_.items) : 0);
    own_.open(room);
    if constexpr (Stepwise<Function>) {
      run_steps(SampleUnits::items_before(unit_.index), count);
    } else {
      run_samples(SampleUnits::items_before(unit_.index), count);
    }
    sums_.end_unit(launch_, unit_.index, count, {room.tally});
  }

 private:
  /// No unit crosses a multiple of 2^32, so a loop need count only that half.
  FURROW_INLINE static u64 with_low_half(u64 sample, u32 low) { return sample >> 32 << 32 | low; }

  FURROW_INLINE void run_samples(u64 first, u32 count) {
    // This adds 0. A key that might differ between threads has its rounds in their own registers, which
    // leaves the warp's few to the coefficients of exp and log.
    const u64 key = launch_.sampling.key + (unit_.group >> 32) * 0x100000001;
    for (auto low = static_cast<u32>(first), end = low + count; low != end; ++low) {
      const u64 sample = with_low_half(first, low);
      Random random(key, sample);
      own_.before_call(0);
      sums_.add(as_array(own_.function(random)));
      if (has_failed(sample, true)) return;
    }
  }

  /// A thread whose sample ends starts its next at once.
  FURROW_INLINE void run_steps(u64 first, u32 count) {
    Random random = Streams::unstarted(launch_.sampling.key);
    typename Function::State state{};
    u32 is_start = 1;
    for (auto low = static_cast<u32>(first), end = low + count; low != end;) {
      const u64 sample = with_low_half(first, low);
      Streams::top_up(random, sample, is_start != 0);
      own_.before_call(0);
      if (is_start != 0) state = own_.function.start(random);
      typename Function::Result result{};
      const bool has_ended = !own_.has_raised() && own_.function.step(state, random, result);
      // Each branch settles for itself. If only a last step collects, the compiler then sees that no sample
      // has two values, and drops all the code for that.
      if (has_ended) {
        sums_.add(as_array(result));
        Streams::start_over(random);
        ++low;
        if (has_failed(sample, true)) return;
      } else {
        Streams::go_on(random);
        if (has_failed(sample, false)) return;
      }
      is_start = has_ended ? 1 : 0;
#ifdef __CUDA_ARCH__
      // If the compiler followed these, it would make an inner loop of the steps, where all wait for the
      // longest.
      asm volatile("" : "+r"(is_start), "+r"(low));
#endif
    }
  }

  FURROW_INLINE bool has_failed(u64 sample, bool has_ended) {
    u32 code = own_.after_call(0);
    own_.for_each([&](auto& keeper, auto& /*collector*/) FURROW_INLINE_LAMBDA {
      if (code == 0) code = keeper.settle(0, 0, has_ended);
    });
    if (code != 0) launch_.records.report_fault(FaultCause{unit_.group, sample, code}.packed());
    return code != 0;
  }

  const FormLaunch& launch_;
  Unit unit_;
  Collecting<Function> own_;
  UnitSums<value_count<Function>> sums_;
};

#ifdef __CUDACC__
template <class Function>
__device__ __forceinline__ void sample_on_gpu(const FormLaunch& launch) {
  extern __shared__ u32 window[];  // NOLINT(modernize-avoid-c-arrays)
  constexpr bool collects = KeepersOf<Function>::any;
  const FormLaunch::Sampling& sampling = launch.sampling;
  const u64 thread = u64{blockIdx.x} * blockDim.x + threadIdx.x;
  for (u64 block_start = thread - threadIdx.x; block_start < launch.units;
       block_start += u64{gridDim.x} * blockDim.x) {
    if constexpr (collects) {
      for (u32 word = threadIdx.x; word < sampling.window_words; word += blockDim.x) window[word] = 0;
      __syncthreads();
    }
    const u64 offset = block_start + threadIdx.x;
    const PlacedUnit own = unit_at(lesser(offset, launch.units - 1), launch);
    const bool has_window = collects && own.words_before == unit_at(block_start, launch).words_before;
    KeepersOf<Function> keepers;
    GpuUnit<Function>(launch, own.unit, keepers)
        .run({launch.tallies + own.words_before, window, has_window,
              sampling.scratch + thread * sampling.scratch_words, 0},
             offset < launch.units);
    if constexpr (collects) {
      __syncthreads();
      const PlacedUnit first = unit_at(block_start, launch);
      const Room room{launch.tallies + first.words_before, window};
      keepers.for_each(static_cast<const Function*>(launch.functions)[first.unit.group],
                       [&](auto& keeper, const auto& collector) {
                         keeper.empty_window(collector, room, threadIdx.x, blockDim.x);
                       });
      __syncthreads();
    }
  }
}
#endif

}  // namespace furrow::detail
