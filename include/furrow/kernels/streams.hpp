// Gives each step of a stepwise function a Random with four words at hand.
//
// The compiler then knows where they run out, so a step that takes no more has no Philox of its own. On a GPU
// one call before the step serves all the threads that need it, and a CPU makes the words in vector
// registers.
#pragma once

#include "furrow/kernels/form_launch.hpp"

namespace furrow::detail {

/// A value for each lane. A spare cache line keeps neighbouring columns out of one set of the cache.
template <class T, int Lanes>
using LaneColumn = Array<T, Lanes + static_cast<int>(64 / sizeof(T))>;

/// The streams of the samples that a CPU thread has under way, in columns.
struct alignas(64) CpuStreams {
  template <class T>
  using Column = LaneColumn<T, cpu_lanes>;

  // FormLaunch::Sampling::draw fills these: the next four words, and the last draw that they reach into. For
  // the first step the two are the same, and it fills only `words`.
  Array<Column<u32>, 4> words;
  Array<Column<u32>, 4> ahead;

  Column<u64> taken;  ///< Words, so far.
  Column<u64> marks;  ///< Random's `finer_` << 32 | its `has_spare_` << 31 | the lane.
  Column<u64> spares;

  u64 key;
  u64 first_sample;  ///< That of lane 0.

  static constexpr u32 lane_mask = cpu_lanes - 1;
  [[nodiscard]] FURROW_INLINE u32 lane_at(u32 place) const { return marks.items[place] & lane_mask; }
};

struct Streams {
  // For a GPU. Each step has top_up before it, and `go_on` or `start_over` after it.

  FURROW_INLINE static void top_up(Random& random, u64 sample, bool is_start) {
    random.lane_ = sample;
    if (random.offset_ > 4) {
      random.draw_ahead();
      random.offset_ -= 4;
    }
    random.take_words();
    if (is_start) random.finer_ = random.ahead_[3] * Random::silver_multiplier;
  }

  FURROW_INLINE static void go_on(Random& random) { random.offset_ += 4 - random.words_left_; }

  FURROW_INLINE static void start_over(Random& random) {
    random.offset_ = 8;
    random.draw_ = ~u64{0};
    random.has_spare_ = false;
  }

  /// Makes the next words now, if none is at hand. It changes no number.
  FURROW_INLINE static void refill(Random& random) {
    if (random.words_left_ != 0) return;
    random.draw_ahead();
    random.take_words();
  }

  FURROW_INLINE static Random unstarted(u64 key) {
    Random random(key, 0, {});
    start_over(random);
    return random;
  }

  FURROW_INLINE static Random first(const CpuStreams& streams, u32 lane) {
    return {streams.key, streams.first_sample + lane, words_at(streams.words, lane)};
  }

  FURROW_INLINE static Random load(const CpuStreams& streams, u32 place) {
    const u64 taken = streams.taken.items[place];
    const u64 marks = streams.marks.items[place];
    Random random(streams.key, streams.first_sample + streams.lane_at(place), words_at(streams.words, place));
    random.ahead_ = words_at(streams.ahead, place);
    random.draw_ = (taken + 3) / 4;
    random.offset_ = static_cast<u32>((taken + 3) % 4 + 1);
    random.finer_ = static_cast<u32>(marks >> 32);
    random.has_spare_ = (marks >> 31 & 1) != 0;
    random.spare_ = bits_as<double>(streams.spares.items[place]);
    return random;
  }

  FURROW_INLINE static void store(const Random& random, CpuStreams& streams, u32 place, u32 lane) {
    streams.taken.items[place] = 4 * random.draw_ + random.offset_ - random.words_left_;
    streams.marks.items[place] = u64{random.finer_} << 32 | (random.has_spare_ ? u64{1} << 31 : 0) | lane;
    streams.spares.items[place] = bits_as<u64>(random.spare_);
  }

 private:
  FURROW_INLINE static RandomWords words_at(const Array<CpuStreams::Column<u32>, 4>& words, u32 place) {
    return {words[0].items[place], words[1].items[place], words[2].items[place], words[3].items[place]};
  }
};

}  // namespace furrow::detail
