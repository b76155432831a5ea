// Throws points at the unit square and counts those inside the quarter circle.
#pragma once

#include "furrow/kernel.hpp"
#include "furrow/random.hpp"

namespace furrow::jobs {

struct PiKernel {
  enum Word { samples_word, hits_word };
  static constexpr int tally_words = 2;
  static constexpr u32 samples_per_unit = 4096;

  u64 key;
  u64 samples;

  FURROW_INLINE static u32 hit(u32 x_word, u32 y_word) {
    const double x = uniform(x_word);
    const double y = uniform(y_word);
    return fma(x, x, y * y) < 1 ? 1 : 0;
  }

  /// A unit is one lane of the stream. Each draw makes two points.
  FURROW_INLINE void operator()(Unit unit, u64* tally, const RecordSink& /*records*/) const {
    const auto points =
        static_cast<u32>(lesser<u64>(samples - unit.index * samples_per_unit, samples_per_unit));
    u32 hits = 0;
    for (u32 draw = 0; draw < points / 2; ++draw) {
      const RandomWords words = philox(key, unit.index, draw);
      hits += hit(words[0], words[1]) + hit(words[2], words[3]);
    }
    if (points % 2 != 0) {
      const RandomWords words = philox(key, unit.index, points / 2);
      hits += hit(words[0], words[1]);
    }
    tally[samples_word] += points;
    tally[hits_word] += hits;
  }
};

}  // namespace furrow::jobs
