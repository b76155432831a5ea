// Turns a kernel body into something that a worker can launch.
#pragma once

#include <algorithm>
#include <functional>
#include <span>
#include <type_traits>

#include "furrow/piece.hpp"

namespace furrow {

/// Units for one device, in pieces that ascend. The pointers are to that device's memory.
struct Launch {
  u64 units;
  u64 piece_count;
  Piece first_piece;
  const Piece* device_pieces;  ///< Set where there are several.
  const Piece* host_pieces;    ///< The same, for the host.
  u64 tally_words;  ///< Shape::tally_words, which says nothing of a job that has Shape::group_words.
  u64* tallies;     ///< A zeroed tally for each piece.
  /// What Job::stage_parameters has given, and zeros elsewhere. Null without Shape::parameters. Units whose
  /// tallies are thrown away, as in warming up, may find zeros in any stage.
  const double* parameters;
  RecordSink records;
  int threads;     ///< GPU only: threads in a block.
  u64 max_blocks;  ///< GPU only.
  void* stream;    ///< GPU only: a cudaStream_t, never null.

  // These are for the host, in a Kernel that makes several steps of its units.

  [[nodiscard]] std::span<const Piece> pieces() const {
    return {piece_count == 1 ? &first_piece : host_pieces, piece_count};
  }

  template <class Visit>
  void for_each_unit(const Visit& visit) const {
    for (const Piece& piece : pieces()) {
      for (u64 unit = 0; unit < piece.units; ++unit) visit(Unit{piece.first.group, piece.first.index + unit});
    }
  }

  /// For a group that has units in the launch.
  [[nodiscard]] u64* tally_of(u64 group) const {
    const std::span<const Piece> all = pieces();
    const auto piece = std::partition_point(all.begin(), all.end(),
                                            [&](const Piece& one) { return one.first.group < group; });
    return tallies + piece->words_before;
  }

  /// A launch on the same device, of `count` units from `first`, which adds to `tally`.
  [[nodiscard]] Launch over(Unit first, u64 count, u64* tally) const {
    Launch other = *this;
    other.units = count;
    other.piece_count = 1;
    other.first_piece = {first, count, 0, 0};
    other.tallies = tally;
    return other;
  }
};

using Kernel = std::function<void(const Launch&)>;

/// Defined in launch.cuh. A job's .cu file instantiates it for each of its bodies.
template <class Body>
void launch_on_gpu(const Body& body, const Launch& launch);

/// The same, for each step that it gives to for_each_index.
template <class Step>
void for_each_on_gpu(const Launch& launch, u64 count, const Step& step);

namespace detail {

template <class Body>
concept HasOwnTally = requires {
  Body::tally_words;
};

template <class Body>
inline void run_units(const Body body, const Launch& launch) {
  for (const Piece piece : launch.pieces()) {
    u64* tally = launch.tallies + piece.words_before;
    for (u64 index = piece.first.index; index != piece.first.index + piece.units; ++index) {
      if constexpr (HasOwnTally<Body>) {
        body(Unit{piece.first.group, index}, tally, launch.records);
      } else {
        body(Unit{piece.first.group, index}, SharedTally{tally}, launch.records);
      }
    }
  }
}

enum class InstructionSet { baseline, avx2, avx512 };

/// The widest that this CPU has, or the one that FURROW_CPU_ISA names if that is narrower.
InstructionSet instruction_set();

#ifdef __x86_64__
template <class Work>
__attribute__((flatten, target("avx2,fma,bmi2,popcnt"))) void run_avx2(const Work& work) {
  work();
}

template <class Work>
__attribute__((flatten, target("avx2,fma,bmi2,popcnt,avx512f,avx512dq,avx512vl,avx512bw"))) void run_avx512(
    const Work& work) {
  work();
}
#endif

}  // namespace detail

/// Calls a copy of `work` that is compiled for this CPU's widest vectors.
template <class Work>
void vectorised(const Work& work) {
#ifdef __x86_64__
  if (detail::instruction_set() == detail::InstructionSet::avx512) return detail::run_avx512(work);
  if (detail::instruction_set() == detail::InstructionSet::avx2) return detail::run_avx2(work);
#endif
  work();
}

template <class Body>
void launch_on_cpu(const Body& body, const Launch& launch) {
  vectorised([&] { detail::run_units(body, launch); });
}

/// Calls step(0) to step(count - 1), in any order, on the launch's device and after its earlier steps.
template <class Step>
void for_each_index([[maybe_unused]] const Launch& launch, u64 count, const Step& step) {
#ifdef FURROW_WITH_CUDA
  if (launch.stream != nullptr) return for_each_on_gpu(launch, count, step);
#endif
  vectorised([&] {
    const Step own = step;  // What it writes cannot alias a copy.
    for (u64 index = 0; index < count; ++index) own(index);
  });
}

struct DeviceFacts {
  int threads = 1;  ///< Of a CPU. More than one in a survey only.
  u64 free_bytes = 0;
  double peak_bytes_per_second = 0;  ///< Of its memory. 0 where it is not known.
};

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

  /// Memory for its kernels to work in, with no set content. It lives as long as the device.
  template <class T>
  T* allocate(u64 count) {
    static_assert(std::is_trivially_copyable_v<T>);
    return static_cast<T*>(allocate_bytes(count * sizeof(T)));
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
  [[nodiscard]] virtual DeviceFacts describe() const = 0;
  /// Returns when the launch's steps so far have ended.
  virtual void wait(const Launch& launch) const = 0;

  /// For Job::load, where a job must work something out before its own units can start. Runs `count` units of
  /// a kernel that emits no records, and leaves their tally in the host's `tally`. The watchdog takes each
  /// call for an answer, so keep them short.
  virtual void prepare(const Kernel& kernel, Unit first, u64 count, std::span<u64> tally) {
    std::fill(tally.begin(), tally.end(), 0);
    kernel(Launch{}.over(first, count, tally.data()));
  }

 private:
  virtual const void* upload_bytes(std::span<const std::byte> bytes) = 0;
  virtual void* allocate_bytes(u64 size) = 0;
};

}  // namespace furrow

#ifdef __CUDACC__
#include "furrow/launch.cuh"
#endif
