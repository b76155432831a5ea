// Makes values from furrow's own generator, or from the words of a file.
#pragma once

#include "furrow/random.hpp"
#include "rngtest/values.hpp"

namespace furrow::jobs::rngtest {

/// A Poisson law, for inversion.
struct PoissonTable {
  const double* at_most;  ///< The chance of `least` or fewer, of one more, and so on.
  u32 size;
  u32 least;

  [[nodiscard]] FURROW_INLINE u32 at(double quantile) const {
    u32 place = 0;
    for (u32 candidates = size; candidates > 1; candidates -= candidates / 2) {
      if (at_most[place + candidates / 2 - 1] < quantile) place += candidates / 2;
    }
    return least + place;
  }
};

/// Four words, from the generator or from a file.
struct Draws {
  static constexpr u64 per_lane = 256;
  u64 key;
  const u32* file;  ///< Null for the generator.
  u64 first;

  FURROW_INLINE RandomWords operator[](u64 index) const {
    const u64 draw = first + index;
    if (file == nullptr) return philox(key, draw / per_lane, draw % per_lane);
    return {file[4 * draw], file[4 * draw + 1], file[4 * draw + 2], file[4 * draw + 3]};
  }
};

struct MakeWords {
  Draws draws;
  PoissonTable poisson;  ///< Empty for raw words.
  u32* values;

  FURROW_INLINE void operator()(u64 draw) const {
    const RandomWords words = draws[draw];
    for (int word = 0; word < 4; ++word)
      (values + 4 * draw)[word] = poisson.size == 0 ? words[word] : poisson.at(uniform(words[word]));
  }
};

/// The generator's normals are those that `price` uses. A file's come by inversion, which keeps its flaws
/// visible.
template <class Real>
struct MakeReals {
  Draws draws;
  Family family;
  Real* values;

  FURROW_INLINE void operator()(u64 draw) const {
    const RandomWords words = draws[draw];
    Array<Real, 4> made;
    FURROW_UNROLL
    for (int word = 0; word < 4; word += 2) {
      if (family == Family::uniform) {
        made[word] = static_cast<Real>(uniform(words[word]));
        made[word + 1] = static_cast<Real>(uniform(words[word + 1]));
      } else if (draws.file != nullptr) {
        made[word] = static_cast<Real>(inverse_normal(words[word]));
        made[word + 1] = static_cast<Real>(inverse_normal(words[word + 1]));
      } else {
        const NormalPair<Real> pair = normal_pair<Real>(words[word], words[word + 1]);
        made[word] = pair.radius * pair.first;
        made[word + 1] = pair.radius * pair.second;
      }
    }
    FURROW_UNROLL
    for (int word = 0; word < 4; ++word)
      (values + 4 * draw)[word] = family == Family::log_normal ? exponential(made[word]) : made[word];
  }

  FURROW_INLINE static double exponential(double x) { return clamped::exp(x); }
  FURROW_INLINE static float exponential(float x) {
    return f32::exp2_of_moderate(x * static_cast<float>(log2_e));
  }
};

}  // namespace furrow::jobs::rngtest
