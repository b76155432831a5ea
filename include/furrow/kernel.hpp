// What a kernel body is given.
//
// A body is a trivially copyable functor that computes one unit:
//
//   struct Body {
//     static constexpr int tally_words = 2;
//     FURROW_INLINE void operator()(Unit unit, u64* tally, const RecordSink& records) const;
//   };
//
// It adds to `tally` and may emit records. What it adds and emits depends on the unit alone.
//
// A GPU keeps such a tally in registers. A body whose tally is large, or sized at run time, leaves out
// `tally_words` and takes a SharedTally in place of the pointer. A body with `static constexpr bool by_warp =
// true` is called by all the members of a Warp together, for the same unit.
#pragma once

#include "furrow/portable.hpp"

namespace furrow {

struct Unit {
  u64 group;
  u64 index;  ///< within the group
};

namespace detail {

/// How many values for_each_in_order makes at a time on a CPU.
inline constexpr int cpu_batch = 64;

/// Returns what was there. A CPU thread has its words to itself.
FURROW_INLINE u64 fetch_add(u64* word, u64 amount) {
#ifdef __CUDA_ARCH__
  return atomicAdd(reinterpret_cast<unsigned long long*>(word), amount);
#else
  return (*word += amount) - amount;
#endif
}

}  // namespace detail

/// A group's tally in the device's memory.
struct SharedTally {
  u64* words;

  FURROW_INLINE void add(u64 word, u64 amount) const {
    if (amount != 0) detail::fetch_add(words + word, amount);
  }

  /// The part that starts at `word`.
  [[nodiscard]] FURROW_INLINE SharedTally from(u64 word) const { return {words + word}; }
};

/// The threads that share a unit: 32 on a GPU, and one on a CPU. All must make the same calls.
struct Warp {
  static constexpr u32 size = on_gpu ? 32 : 1;

  FURROW_INLINE static u32 member() {
#ifdef __CUDA_ARCH__
    return threadIdx.x % size;
#else
    return 0;
#endif
  }

  FURROW_INLINE static bool any(bool own) {
#ifdef __CUDA_ARCH__
    return __any_sync(~0U, own) != 0;
#else
    return own;
#endif
  }

  /// The sum over the members in the first one, and 0 in the others.
  FURROW_INLINE static u64 sum_in_first(u64 own) {
#ifdef __CUDA_ARCH__
    for (u32 gap = size / 2; gap > 0; gap /= 2) own += __shfl_down_sync(~0U, own, gap);
#endif
    return member() == 0 ? own : 0;
  }

  /// Has all the members call work(item) together, for the item of each member that has one.
  template <class Work>
  FURROW_INLINE static void share(bool has_item, u32 item, const Work& work) {
#ifdef __CUDA_ARCH__
    for (u32 owners = __ballot_sync(~0U, has_item); owners != 0; owners &= owners - 1) {
      work(__shfl_sync(~0U, item, static_cast<int>(lowest_bit(owners))));
    }
#else
    if (has_item) work(item);
#endif
  }
};

inline constexpr int max_record_words = 4;

/// A match. Records sort by their words, first word first, and no two of a job are equal. Unused words are 0.
using Record = Array<u64, max_record_words>;

FURROW_INLINE bool operator<(const Record& a, const Record& b) {
  for (int word = 0; word < max_record_words; ++word) {
    if (a[word] != b[word]) return a[word] < b[word];
  }
  return false;
}

struct RecordSink {
  enum Counter { emitted, faults, counter_count };
  /// The usual cause of a fault: a value is NaN, infinite, or too large to square.
  static constexpr u64 not_finite = 1;

  Record cutoff;  ///< Records that sort after this one cannot be among those kept.
  Record* records;
  u64 capacity;
  u64* counters;

  /// The runner will then repeat the launch in parts, so a body need emit no more.
  [[nodiscard]] FURROW_INLINE bool has_overflowed() const {
    return *static_cast<volatile u64*>(counters + emitted) > capacity;
  }

  FURROW_INLINE void emit(const Record& record) const {
    if (cutoff < record || has_overflowed()) return;
    const u64 place = detail::fetch_add(counters + emitted, 1);
    if (place < capacity) records[place] = record;
  }

  /// Ends the run, and names the launch's units. The launch's highest `cause` goes to Shape::describe_fault.
  FURROW_INLINE void report_fault(u64 cause = not_finite) const {
#ifdef __CUDA_ARCH__
    atomicMax(reinterpret_cast<unsigned long long*>(counters + faults), cause);
#else
    counters[faults] = greater(counters[faults], cause);
#endif
  }
};

/// Calls take(make(0)), take(make(1)), ... in that order. A CPU computes the values many at a time in vector
/// registers, so `make` should have no branches and no side effects. It returns an Array, and may be called
/// for a few indices past `count`. A GPU takes `Unrolled` of them in each turn of its loop.
template <int Unrolled = 1, class Make, class Take>
FURROW_INLINE void for_each_in_order(u32 count, const Make& make, const Take& take) {
#ifdef __CUDA_ARCH__
#pragma unroll Unrolled
  for (u32 index = 0; index < count; ++index) take(make(index));
#else
  using Values = decltype(make(0));
  constexpr int size = sizeof(Values) / sizeof(Values{}[0]);
  constexpr int batch = detail::cpu_batch;
  for (u32 first = 0; first < count; first += batch) {
    alignas(64) Array<Array<typename Values::Item, batch>, size> columns;
    for (int row = 0; row < batch; ++row) {
      const Values values = make(first + static_cast<u32>(row));
      FURROW_UNROLL
      for (int column = 0; column < size; ++column) columns[column][row] = values[column];
    }
    const auto rows = static_cast<int>(lesser<u32>(batch, count - first));
    for (int row = 0; row < rows; ++row) {
      Values values;
      FURROW_UNROLL
      for (int column = 0; column < size; ++column) values[column] = columns[column][row];
      take(values);
    }
  }
#endif
}

}  // namespace furrow
