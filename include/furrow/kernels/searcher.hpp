// The kernels of furrow::search and furrow::best.
#pragma once

#include "furrow/kernels/form_launch.hpp"

namespace furrow {
namespace detail {

struct IndexTally {
  enum Word { tested, matches, words };
};

inline constexpr u64 top_bit = u64{1} << 63;

/// What a form makes of a function's answer is its verdict: a word, from which the record follows.
struct Matching {
  template <class Function>
  FURROW_INLINE static u64 verdict(const Function& function, u64 index) {
    return function(index) ? 1 : 0;
  }
  FURROW_INLINE static bool is_of_note(u64 verdict, u64 /*cutoff*/) { return verdict != 0; }
  FURROW_INLINE static bool is_fault(u64 /*verdict*/) { return false; }
  FURROW_INLINE static Record record(u64 /*verdict*/, u64 index) { return {index}; }
  static constexpr bool counts_matches = true;
};

/// A float counts as a double, and a narrower integer as an i64.
FURROW_INLINE double as_score(double score) { return score; }
FURROW_INLINE i64 as_score(i64 score) { return score; }
FURROW_INLINE i64 as_score(i32 score) { return score; }
FURROW_INLINE i64 as_score(u32 score) { return score; }
i64 as_score(u64 score) = delete;  // Cast it to an i64 or a double.

template <class Function>
using ScoreOf = decltype(as_score(some<const Function>()(u64{})));

/// The verdict is lower for a higher score. Whole scores stay exact.
template <class Score>
struct Ranking {
  static constexpr bool is_whole = is_same<Score, i64>;

  template <class Function>
  FURROW_INLINE static u64 verdict(const Function& function, u64 index) {
    if constexpr (is_whole) {
      return ~(static_cast<u64>(as_score(function(index))) ^ top_bit);
    } else {
      const double score = as_score(function(index)) + 0.0;  // -0 ties with 0.
      const u64 bits = bits_as<u64>(score);
      return score != score ? 0 : bits >= top_bit ? bits : ~(bits ^ top_bit);
    }
  }
  FURROW_INLINE static Score score(u64 verdict) {
    return bits_as<Score>(!is_whole && verdict >= top_bit ? verdict : ~verdict ^ top_bit);
  }
  FURROW_INLINE static bool is_of_note(u64 verdict, u64 cutoff) { return verdict <= cutoff; }
  FURROW_INLINE static bool is_fault(u64 verdict) { return !is_whole && verdict == 0; }
  FURROW_INLINE static Record record(u64 verdict, u64 index) { return {verdict, index}; }
  static constexpr bool counts_matches = false;
};

template <class Function, class Judge>
class IndexKernel {
 public:
#ifndef __CUDACC_RTC__
  static void on_cpu(const FormLaunch& launch) {
    OwnFunction<Function> own(launch, 0);
    for (u64 place = 0; place < launch.piece_count; ++place) {
      const Piece& piece = launch.piece(place);
      u64* tally = launch.tallies + piece.words_before;
      u64 item = IndexUnits::items_before(piece.first.index);
      for (u64 left = IndexUnits::items_in(piece.first.index, piece.units, launch.items); left != 0;) {
        const auto count = static_cast<u32>(lesser<u64>(left, batch));
        if (!run_batch(launch, own, item, count, tally)) return;
        item += count;
        left -= count;
      }
    }
  }
#endif

#ifdef __CUDACC__
  /// A warp for each unit: neighbouring indices tend to take the same branches and to read the same memory.
  __device__ __forceinline__ static void on_gpu(const FormLaunch& launch) {
    OwnFunction<Function> own(launch, 0);
    const u64 block_units = blockDim.x / Warp::size;
    // The shuffle shows the compiler that a warp agrees on its unit, and so on all that follows from it.
    for (u64 offset = blockIdx.x * block_units + __shfl_sync(~0U, threadIdx.x / Warp::size, 0);
         offset < launch.units; offset += gridDim.x * block_units) {
      const PlacedUnit placed = unit_at(offset, launch);
      const u64 first = IndexUnits::items_before(placed.unit.index);
      const auto count = static_cast<u32>(IndexUnits::items_in(placed.unit.index, 1, launch.items));
      u64 matches = 0;
      for (u32 place = Warp::member(); place < count; place += Warp::size) {
        const u64 verdict = Judge::verdict(own.function, index_at(launch, first + place));
        if (!take(launch, first + place, verdict, own.take_fault(), matches)) break;
      }
      const SharedTally tally{launch.tallies + placed.words_before};
      if (Judge::counts_matches) tally.add(IndexTally::matches, Warp::sum_in_first(matches));
      if (Warp::member() == 0) tally.add(IndexTally::tested, count);
    }
  }
#endif

 private:
  static constexpr u32 batch = 128;

  FURROW_INLINE static u64 index_at(const FormLaunch& launch, u64 item) {
    return launch.indexing.list != nullptr ? launch.indexing.list[item] : launch.indexing.start + item;
  }

  /// False after a fault.
  FURROW_INLINE static bool take(const FormLaunch& launch, u64 item, u64 verdict, u32 code, u64& matches) {
    if (code == 0 && !Judge::is_of_note(verdict, launch.records.cutoff[0])) return true;
    if (code != 0 || Judge::is_fault(verdict)) {
      launch.records.report_fault(FaultCause{0, item, code != 0 ? code : FaultCause::nan_score}.packed());
      return false;
    }
    if (Judge::counts_matches) ++matches;
    launch.records.emit(Judge::record(verdict, index_at(launch, item) ^ launch.indexing.flip));
    return true;
  }

  /// The loop that calls the function has no side effect, so the compiler can vectorise it.
  FURROW_INLINE static bool run_batch(const FormLaunch& launch, OwnFunction<Function>& own, u64 first,
                                      u32 count, u64* tally) {
    alignas(64) Array<u64, batch> verdicts;
    alignas(64) Array<u32, batch> codes;
    const u64 cutoff = launch.records.cutoff[0];
    u64 of_note = 0;
    for (u32 place = 0; place < count; ++place) verdicts.items[place] = index_at(launch, first + place);
    for (u32 place = 0; place < count; ++place) {
      verdicts.items[place] = Judge::verdict(own.function, verdicts.items[place]);
      codes.items[place] = own.take_fault();
    }
    for (u32 place = 0; place < count; ++place)
      of_note |= codes.items[place] | (Judge::is_of_note(verdicts.items[place], cutoff) ? 1U : 0U);
    for (u32 place = 0; of_note != 0 && place < count; ++place) {
      if (!take(launch, first + place, verdicts.items[place], codes.items[place], tally[IndexTally::matches]))
        return false;
    }
    tally[IndexTally::tested] += count;
    return true;
  }
};

}  // namespace detail

template <class Function>
using Searcher = detail::IndexKernel<Function, detail::Matching>;

template <class Function>
using Ranker = detail::IndexKernel<Function, detail::Ranking<detail::ScoreOf<Function>>>;

}  // namespace furrow
