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
#pragma once

#include <type_traits>

#include "furrow/portable.hpp"

namespace furrow {

struct Unit {
  u64 group;
  u64 index;  ///< within the group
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
  Record cutoff;  ///< Records that sort after this one cannot be among those kept.
  Record* records;
  u64 capacity;
  u64* count;  ///< May pass the capacity: the runner then repeats the launch in parts.

  FURROW_INLINE void emit(const Record& record) const {
    if (cutoff < record) return;
#ifdef __CUDA_ARCH__
    const u64 place = atomicAdd(reinterpret_cast<unsigned long long*>(count), 1ULL);
#else
    const u64 place = (*count)++;
#endif
    if (place < capacity) records[place] = record;
  }
};

/// Calls take(make(0)), take(make(1)), ... in that order. A CPU computes the values many at a time in vector
/// registers, so `make` should have no branches and no side effects. It returns an Array, and may be called
/// for a few indices past `count`.
template <class Make, class Take>
FURROW_INLINE void for_each_in_order(u32 count, const Make& make, const Take& take) {
#ifdef __CUDACC__
  for (u32 index = 0; index < count; ++index) take(make(index));
#else
  using Values = decltype(make(0));
  constexpr int size = sizeof(Values) / sizeof(Values{}[0]);
  constexpr int batch = 64;
  for (u32 first = 0; first < count; first += batch) {
    alignas(64) Array<Array<std::remove_reference_t<decltype(Values{}[0])>, batch>, size> columns;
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
