// A value for each of the 64 paths that move together.
//
// On a GPU they are a warp's, and a thread keeps two in registers. On a CPU each operation is a call to a
// short vector loop, so only those loops are compiled for every instruction set. Both do the same arithmetic.
#pragma once

#include "furrow/launch.hpp"
#include "price/quick_math.hpp"

// Both mark a function of whole batches, which a CPU need not inline. The second is for a long one that runs
// once for each path: a GPU calls it too, which saves registers and much of the time to compile.
#ifdef __CUDACC__
#define FURROW_BATCHED FURROW_INLINE
#define FURROW_CALLED __host__ __device__ __noinline__ inline
#else
#define FURROW_BATCHED inline
#define FURROW_CALLED inline
#endif

namespace furrow::jobs::price {

inline constexpr int batch_paths = 64;

#ifdef __CUDACC__

/// The paths of a batch that this thread holds. The first half and the second make pairs.
inline constexpr int held_paths = 2;
using Truth = bool;

/// Given a loop, nvcc keeps the batches in memory through its early passes, and takes five times as long.
template <int Count, class Work>
FURROW_INLINE void across(const Work& work) {
  if constexpr (Count > 1) across<Count - 1>(work);
  work(Count - 1);
}

#else

inline constexpr int held_paths = batch_paths;
using Truth = u64;

template <int Count, class Work>
FURROW_INLINE void vector_loop(const Work& shared) {
  const Work work = shared;  // What it writes cannot alias a copy.
#ifdef __clang__
#pragma clang loop vectorize(assume_safety)
#else
#pragma GCC ivdep
#endif
  for (int place = 0; place < Count; ++place) work(place);
}

/// Calls work(0) to work(Count - 1), which should have no branches and should capture by value.
template <int Count, class Work>
__attribute__((noinline)) void across(const Work& work) {
  const auto loop = [&work]() FURROW_INLINE_LAMBDA { vector_loop<Count>(work); };
#ifdef __x86_64__
  static const detail::InstructionSet widest = detail::instruction_set();
  if (widest == detail::InstructionSet::avx2) return detail::run_avx2(loop);
  if (widest == detail::InstructionSet::avx512) return detail::run_avx512(loop);
#endif
  [&]() __attribute__((noinline, flatten, cold)) { loop(); }
  ();
}

#endif

inline constexpr int held_pairs = held_paths / 2;

/// The number in its batch of the path that this thread holds at `place`.
FURROW_INLINE u32 path_at(int place) { return Warp::member() + static_cast<u32>(place) * Warp::size; }

template <class T>
struct PerPath {
#ifdef __CUDACC__
  alignas(held_paths * sizeof(T)) T items[held_paths];
#else
  alignas(64) T items[held_paths];  // NOLINT(modernize-avoid-c-arrays)

  PerPath() = default;
  ~PerPath() = default;
  PerPath(const PerPath& other) { *this = other; }
  PerPath& operator=(const PerPath& other) {  // NOLINT(bugprone-unhandled-self-assignment,cert-oop54-cpp)
    across<held_paths>([to = items, from = other.items](int place) { to[place] = from[place]; });
    return *this;
  }
#endif
};

using Batch = PerPath<double>;
using Words = PerPath<u32>;
using Mask = PerPath<Truth>;

/// A number is the same for all paths.
template <class T>
FURROW_INLINE T view_of(T value) {
  return value;
}
template <class T>
FURROW_INLINE const T* view_of(const PerPath<T>& values) {
  return values.items;
}
template <class T>
FURROW_INLINE T at(T value, int /*place*/) {
  return value;
}
template <class T>
FURROW_INLINE T at(const T* values, int place) {
  return values[place];
}

template <class T, class Work, class... Views>
FURROW_BATCHED void fill(T* results, Work work, Views... views) {
  across<held_paths>([=](int place) { results[place] = work(at(views, place)...); });
}

/// work(inputs...) for each path.
template <class Work, class... Inputs>
FURROW_BATCHED auto each(Work work, const Inputs&... inputs) {
  PerPath<decltype(work(at(view_of(inputs), 0)...))> results;
  fill(results.items, work, view_of(inputs)...);
  return results;
}

FURROW_BATCHED Batch all_paths(double value) {
  return each([](double x) { return x; }, value);
}

FURROW_BATCHED Words path_numbers() {
  Words numbers;
  across<held_paths>([out = numbers.items](int place) { out[place] = path_at(place); });
  return numbers;
}

FURROW_INLINE Truth truth(bool holds) { return static_cast<Truth>(holds ? ~u64{0} : 0); }

/// Whether it holds for any of the 64.
FURROW_BATCHED bool any(const Mask& mask) {
#ifdef __CUDACC__
  return Warp::any(mask.items[0] || mask.items[1]);
#else
  u64 some = 0;
  for (const Truth holds : mask.items) some |= holds;
  return some != 0;
#endif
}

/// Up to 32 words that are the same for all paths. On a GPU, each thread works out one.
class Spread {
 public:
  template <class Make>
  FURROW_BATCHED Spread(u32 count, const Make& make) {
    for (int held = 0; held < held_pairs && path_at(held) < count; ++held) words_[held] = make(path_at(held));
  }

  FURROW_BATCHED u32 operator[](u32 place) const {
#ifdef __CUDA_ARCH__
    return __shfl_sync(~0U, words_[0], static_cast<int>(place));
#else
    return words_[static_cast<int>(place)];
#endif
  }

 private:
  Array<u32, held_pairs> words_{};
};

/// The sum of the 64, in halves. On a GPU the warp's first thread gets it.
FURROW_BATCHED double total(Batch values) {
  for (int gap = held_pairs; gap > 0; gap /= 2) {
    for (int place = 0; place < gap; ++place) values.items[place] += values.items[place + gap];
  }
#ifdef __CUDA_ARCH__
  for (u32 gap = Warp::size / 2; gap > 0; gap /= 2)
    values.items[0] += __shfl_down_sync(~0U, values.items[0], gap);
#endif
  return values.items[0];
}

}  // namespace furrow::jobs::price
