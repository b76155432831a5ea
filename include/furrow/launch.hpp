// Turns a kernel body into something that a worker can launch.
#pragma once

#include <functional>
#include <span>
#include <type_traits>

#include "furrow/kernel.hpp"

namespace furrow {

/// A range of units for one device. The pointers are to that device's memory.
struct Launch {
  u64 first_unit;
  u64 units;
  u64 first_group;
  u64 groups;
  const u64* group_starts;  ///< The first unit of each of the job's groups, then the number of units.
  u64* tallies;             ///< Zeroed tallies for the `groups` groups from `first_group`.
  RecordSink records;
  int threads;     ///< GPU only: threads in a block.
  u64 max_blocks;  ///< GPU only.
  void* stream;    ///< GPU only: a cudaStream_t.
};

using Kernel = std::function<void(const Launch&)>;

/// Defined in launch.cuh. A job's .cu file instantiates it for each of its bodies.
template <class Body>
void launch_on_gpu(const Body& body, const Launch& launch);

namespace detail {

template <class Body>
FURROW_INLINE void run_units(const Body body, const Launch& launch) {
  u64 group = launch.first_group;
  for (u64 unit = launch.first_unit; unit < launch.first_unit + launch.units; ++unit) {
    while (unit >= launch.group_starts[group + 1]) ++group;
    body(Unit{group, unit - launch.group_starts[group]},
         launch.tallies + (group - launch.first_group) * Body::tally_words, launch.records);
  }
}

enum class InstructionSet { baseline, avx2, avx512 };

/// The widest that this CPU has, or the one that FURROW_CPU_ISA names if that is narrower.
InstructionSet instruction_set();

#ifdef __x86_64__
template <class Body>
__attribute__((flatten, target("avx2,fma,bmi2"))) void run_units_avx2(const Body& body,
                                                                      const Launch& launch) {
  run_units(body, launch);
}

template <class Body>
__attribute__((flatten, target("avx2,fma,bmi2,avx512f,avx512dq,avx512vl,avx512bw"))) void run_units_avx512(
    const Body& body, const Launch& launch) {
  run_units(body, launch);
}
#endif

}  // namespace detail

template <class Body>
void launch_on_cpu(const Body& body, const Launch& launch) {
#ifdef __x86_64__
  if (detail::instruction_set() == detail::InstructionSet::avx512)
    return detail::run_units_avx512(body, launch);
  if (detail::instruction_set() == detail::InstructionSet::avx2) return detail::run_units_avx2(body, launch);
#endif
  detail::run_units(body, launch);
}

/// A CPU thread or a GPU, as a job sees it.
class Device {
 public:
  virtual ~Device() = default;

  /// Makes `values` readable by this device's kernels. They must live as long as the job.
  template <class T>
  const T* upload(std::span<const T> values) {
    static_assert(std::is_trivially_copyable_v<T>);
    return static_cast<const T*>(upload_bytes(std::as_bytes(values)));
  }

  template <class Body>
  [[nodiscard]] Kernel bind(const Body& body) const {
    static_assert(std::is_trivially_copyable_v<Body>);
#ifdef FURROW_WITH_CUDA
    if (is_gpu()) return [body](const Launch& launch) { launch_on_gpu(body, launch); };
#endif
    return [body](const Launch& launch) { launch_on_cpu(body, launch); };
  }

  [[nodiscard]] virtual bool is_gpu() const = 0;

 private:
  virtual const void* upload_bytes(std::span<const std::byte> bytes) = 0;
};

}  // namespace furrow
