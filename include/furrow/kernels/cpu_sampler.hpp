// Monte Carlo on a CPU. A thread has a batch of samples under way, each in a lane, and calls the function for
// all of them in a loop that the compiler can vectorise.
#pragma once

#include "furrow/kernels/sampling.hpp"
#include "furrow/kernels/streams.hpp"

namespace furrow::detail {

template <class Function>
inline constexpr int state_words = 0;
template <Stepwise Function>
inline constexpr int state_words<Function> = (sizeof(typename Function::State) + 7) / 8;

/// What the loops over lanes read and write.
template <class Function>
struct CpuColumns {
  static constexpr int size = value_count<Function>;
  /// Many values would not fit the cache, nor the stack.
  static constexpr int lanes = size <= 16 ? cpu_lanes : 64;
  /// Moving a larger state in and out would cost more than a step.
  static constexpr bool steps_together = Stepwise<Function> && state_words<Function> <= 16;
  template <class T>
  using Column = LaneColumn<T, lanes>;

  CpuStreams streams;
  KeepersOf<Function> keepers;
  alignas(64) Array<Column<double>, size> values;  ///< By lane.
  // By place among the samples that go on.
  Array<Column<double>, steps_together ? size : 1> results;
  Array<Column<u64>, steps_together ? state_words<Function> : 1> states;
  Column<u32> codes;
  Column<u32> has_ended;
};

template <class Function>
class CpuPiece {
 public:
  using Columns = CpuColumns<Function>;

  FURROW_INLINE CpuPiece(const FormLaunch& launch, const Piece& piece, Columns& columns)
      : launch_(launch), piece_(piece), columns_(columns), own_(launch, piece.first.group, columns.keepers) {}

  /// False after a fault.
  FURROW_INLINE bool run() {
    const FormLaunch::Sampling& sampling = launch_.sampling;
    const SharedTally tally{launch_.tallies + piece_.words_before};
    own_.open({tally.words, nullptr, false, sampling.scratch, sampling.scratch_words});
    UnitSums<size> sums(launch_, piece_.first.group);
    u64 unit = piece_.first.index;
    u64 in_unit = 0;
    u64 sample = SampleUnits::items_before(unit);
    const u64 end = sample + SampleUnits::items_in(unit, piece_.units, launch_.items);
    for (; sample < end; sample += Columns::lanes) {
      const auto count = static_cast<u32>(lesser<u64>(end - sample, Columns::lanes));
      if (!run_batch(sample, count)) return false;
      if (sampling.first_values != nullptr) {
        for (int value = 0; value < size; ++value) sampling.first_values[value] = columns_.values[value][0];
        return true;
      }
      for (u32 lane = 0; lane < count;) {
        const u64 unit_size = SampleUnits::items_in(unit, 1, launch_.items);
        const auto taken = static_cast<u32>(lesser<u64>(unit_size - in_unit, count - lane));
        for (const u32 last = lane + taken; lane < last; ++lane) sums.add(row(columns_.values, lane));
        if ((in_unit += taken) < unit_size) continue;
        sums.end_unit(launch_, unit++, unit_size, tally);
        in_unit = 0;
      }
    }
    return true;
  }

 private:
  static constexpr int size = Columns::size;

  template <class T, int Rows, int Size>
  FURROW_INLINE static Array<T, Size> row(const Array<Array<T, Rows>, Size>& columns, u32 place) {
    Array<T, Size> items;
    FURROW_UNROLL
    for (int column = 0; column < Size; ++column) items[column] = columns[column].items[place];
    return items;
  }

  template <class T, int Rows, int Size>
  FURROW_INLINE static void put(const Array<T, Size>& items, Array<Array<T, Rows>, Size>& columns,
                                u32 place) {
    FURROW_UNROLL
    for (int column = 0; column < Size; ++column) columns[column].items[place] = items[column];
  }

  // These go a word at a time: GCC keeps a struct that is copied whole in memory, and then cannot vectorise.

  template <class State>
  FURROW_INLINE void load_state(State& state, u32 place) const {
    FURROW_UNROLL
    for (u32 word = 0; word < state_words<Function>; ++word) {
      const u64 bits = columns_.states.items[word].items[place];
      memcpy(reinterpret_cast<char*>(&state) + word * sizeof bits, &bits,
             lesser(sizeof bits, sizeof state - word * sizeof bits));
    }
  }

  template <class State>
  FURROW_INLINE void store_state(const State& state, u32 place) {
    FURROW_UNROLL
    for (u32 word = 0; word < state_words<Function>; ++word) {
      u64 bits = 0;
      memcpy(&bits, reinterpret_cast<const char*>(&state) + word * sizeof bits,
             lesser(sizeof bits, sizeof state - word * sizeof bits));
      columns_.states.items[word].items[place] = bits;
    }
  }

  /// Fills `values`.
  FURROW_INLINE bool run_batch(u64 first, u32 count) {
    CpuStreams& streams = columns_.streams;
    streams.key = launch_.sampling.key;
    streams.first_sample = first;
    launch_.sampling.draw(streams, count, true);
    if constexpr (Columns::steps_together) {
      for (u32 codes = step_all<true>(count); settle(count, codes); codes = step_all<false>(count)) {
        if ((count = drop_ended(count)) == 0) return true;
        launch_.sampling.draw(streams, count, false);
      }
      return false;
    } else {
      u32 codes = 0;
      for (u32 lane = 0; lane < count; ++lane) {
        Random random = Streams::first(streams, lane);
        own_.before_call(lane);
        put(whole_sample(random), columns_.values, lane);
        codes |= columns_.codes.items[lane] = own_.after_call(lane);
      }
      return settle(count, codes);
    }
  }

  FURROW_INLINE Array<double, size> whole_sample(Random& random) {
    if constexpr (Stepwise<Function>) {
      typename Function::State state = own_.function.start(random);
      while (true) {
        typename Function::Result result{};
        if (own_.has_raised() || own_.function.step(state, random, result)) return as_array(result);
      }
    } else {
      return as_array(own_.function(random));
    }
  }

  /// Returns 0 unless a call has raised a fault.
  template <bool IsFirst>
  FURROW_INLINE u32 step_all(u32 count) {
    CpuStreams& streams = columns_.streams;
    u32 codes = 0;
    for (u32 place = 0; place < count; ++place) {
      const u32 lane = IsFirst ? place : streams.lane_at(place);
      Random random = IsFirst ? Streams::first(streams, place) : Streams::load(streams, place);
      own_.before_call(lane);
      typename Function::State state{};
      if constexpr (IsFirst) {
        state = own_.function.start(random);
      } else {
        load_state(state, place);
      }
      typename Function::Result result{};
      const bool has_ended = own_.has_raised() || own_.function.step(state, random, result);
      columns_.has_ended.items[place] = has_ended ? 1 : 0;
      put(as_array(result), IsFirst ? columns_.values : columns_.results, place);
      store_state(state, place);
      Streams::store(random, streams, place, lane);
      codes |= columns_.codes.items[place] = own_.after_call(place);
    }
    // Those of a sample that goes on are overwritten later.
    for (u32 place = 0; !IsFirst && place < count; ++place)
      put(row(columns_.results, place), columns_.values, streams.lane_at(place));
    return codes;
  }

  /// Enters what the collectors hold. False after a fault.
  FURROW_INLINE bool settle(u32 count, u32 codes) {
    const auto has_ended = [&](u32 place) FURROW_INLINE_LAMBDA {
      return !Columns::steps_together || columns_.has_ended.items[place] != 0;
    };
    const auto report = [&](u32 place, u32 code) FURROW_INLINE_LAMBDA {
      if (code == 0) return;
      launch_.records.report_fault(
          FaultCause{piece_.first.group, columns_.streams.first_sample + lane_at(place), code}.packed());
      codes = code;
    };
    for (u32 place = 0; codes != 0 && place < count; ++place) report(place, columns_.codes.items[place]);
    own_.for_each([&](auto& keeper, auto& /*collector*/) FURROW_INLINE_LAMBDA {
      if (codes != 0 || keeper.settle_all(count, has_ended)) return;
      for (u32 place = 0; codes == 0 && place < count; ++place)
        report(place, keeper.settle(place, lane_at(place), has_ended(place)));
    });
    return codes == 0;
  }

  [[nodiscard]] FURROW_INLINE u32 lane_at(u32 place) const {
    return Columns::steps_together ? columns_.streams.lane_at(place) : place;
  }

  /// Moves the samples that go on to the front, and returns their number.
  FURROW_INLINE u32 drop_ended(u32 count) {
    CpuStreams& streams = columns_.streams;
    constexpr int of_streams = 3;
    Array<u64*, of_streams + state_words<Function>> moved = {streams.taken.items, streams.marks.items,
                                                             streams.spares.items};
    for (int word = 0; word < state_words<Function>; ++word)
      moved[of_streams + word] = columns_.states[word].items;
    return launch_.sampling.compact(columns_.has_ended.items, count, moved.items,
                                    of_streams + state_words<Function>);
  }

  const FormLaunch& launch_;
  Piece piece_;
  Columns& columns_;
  Collecting<Function> own_;
};

template <class Function>
inline void sample_on_cpu(const FormLaunch& launch) {
  CpuColumns<Function> columns;
  for (u64 place = 0; place < launch.piece_count; ++place) {
    if (!CpuPiece<Function>(launch, launch.piece(place), columns).run()) return;
  }
}

}  // namespace furrow::detail
