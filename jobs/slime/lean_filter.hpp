// The first filter over a pair's seeds, and the only one that is not exact.
//
// Points that crowd into an arc lean that way: as unit vectors, they have a long sum. This finds the sum for
// every family of middles. Bits 11 to 14 of the scramble are all set, so adding 2^11 to the middle turns all
// points alike, but for those whose sum with it passes 2^15. Those jump by 0.52 of a turn. So one pass over
// the points, in the order in which they jump, gives the sums of 16 families: a ladder.
#pragma once

#include <cmath>

#include "slime/points.hpp"

namespace furrow::jobs::slime {

inline constexpr u32 rungs = 16;
inline constexpr u32 ladders = families / rungs;
static_assert(family_scramble / ladders == rungs - 1);

/// Two parabolas that stand for a sine, in the middle of one of 32 steps.
FURROW_INLINE i32 rough_sine(u32 step) {
  const i32 odd = (static_cast<i32>(step << 27) >> 26) + 1;
  return odd * (32 - (odd < 0 ? -odd : odd));
}

/// Vectors are packed as x + 2^16 y, so that one addition sums both. Half a rough sine keeps 192 within 16
/// bits.
FURROW_INLINE u32 unit_vector(u32 step) {
  return static_cast<u32>(rough_sine(step + 8) >> 1) + (static_cast<u32>(rough_sine(step) >> 1) << 16);
}
/// 128 * 32 / π³: the first harmonic of those parabolas.
inline constexpr double unit_length = 132.1;
/// |1 - e^(iJ)|, for the jump J. The filter's lengths are shorter by this factor.
inline constexpr double jump_length = 1.996;

/// The square of the length that a family must have, in the filter's units, where `least` of its points are
/// to lie in an arc. That is some standard deviations short of the mean for such a farm. It takes only
/// operations that round alike on every machine.
inline u32 least_square_for(u32 least, u32 points) {
  constexpr double deviations = 3;
  // The cosine of a point's angle to the arc's middle: its mean inside and outside, and its variance outside.
  constexpr double inside = 0.9355;
  constexpr double outside = -inside / 4;
  constexpr double outside_variance = 0.3507;
  // What the filter's rounding and its neglect of bit 16 take from the mean, and add to the variance.
  constexpr double kept = 0.985;
  constexpr double noise = 2.3;
  const double others = points - lesser(least, points);
  const double length =
      kept * (inside * least + outside * others) - deviations * std::sqrt(outside_variance * others + noise);
  const double scaled = greater(length, 0.0) * unit_length / jump_length;
  return static_cast<u32>(scaled * scaled);
}

/// The families that one member has found to lean.
class Leaning {
 public:
  [[nodiscard]] FURROW_INLINE bool empty() const { return count_ == 0; }

  FURROW_INLINE u32 take() {
    const u32 last = found_[count_ - 1];
    found_[count_ - 1] = last & (last - 1);
    if ((last & (last - 1)) % (1U << rungs) == 0) --count_;
    return (last >> rungs) + lowest_bit(last) * ladders;
  }

  /// All the members call it together. `least_square` is of the length, in the filter's units.
  FURROW_INLINE void find(const Points& points, u32 point_count, u32 least_square) {
    constexpr int width = Points::block_families / Warp::size;
    constexpr u32 blocks = ladders / Points::block_families;
    // With bit 15 as well, a point's place is as it would be if it had not jumped.
    constexpr u32 before_jump = family_scramble + families;
    const SmallTable<unit_vector> vector_of;

    for (u32 block = 0; block < blocks; ++block) {
      // Ladders that lean come in runs, which the shift deals out among the members.
      const u32 first_ladder = block * Points::block_families + (Warp::member() + 5 * block) % Warp::size;
      Array<u32, width> sums{};
      u32 index = 0;
      u32 next = points.word(0);
      const auto sum_up_to = [&](u32 end) FURROW_INLINE_LAMBDA {
#ifdef __CUDA_ARCH__
#pragma unroll 1
#endif
        while (index < end) {
          const u32 moved = (next & ~(middles - families)) + first_ladder;
          next = points.word(++index);
          FURROW_UNROLL_ON_GPU
          for (int own = 0; own < width; ++own)
            sums[own] += vector_of(place_of(moved + static_cast<u32>(own) * Warp::size, before_jump) >> 27);
        }
      };
      Array<Array<u32, width>, rungs> jumped;
      FURROW_UNROLL_ON_GPU
      for (int rung = 0; rung < int{rungs}; ++rung) {
        sum_up_to(points.passed.items[static_cast<u32>(rung) * blocks + block]);
        jumped[rung] = sums;
      }
      sum_up_to(point_count);

      Array<u32, width> leaning;
      FURROW_UNROLL_ON_GPU
      for (int own = 0; own < width; ++own) {
        const u32 centre = balance_of(sums[own]);
        leaning[own] = 0;
        FURROW_UNROLL
        for (int rung = 0; rung < int{rungs}; ++rung)
          leaning[own] |= square_of(jumped[rung][own] - centre) >= least_square ? 1U << rung : 0;
      }
      FURROW_UNROLL_ON_GPU
      for (int own = 0; own < width; ++own) {
        if (leaning[own] != 0)
          found_[count_++] = (first_ladder + static_cast<u32>(own) * Warp::size) << rungs | leaning[own];
      }
    }
  }

 private:
  FURROW_INLINE static i32 x_of(u32 vector) { return static_cast<i32>(vector << 16) >> 16; }
  FURROW_INLINE static i32 y_of(u32 vector) { return static_cast<i32>(vector) >> 16; }
  FURROW_INLINE static u32 square_of(u32 vector) {
    return static_cast<u32>(x_of(vector) * x_of(vector) + y_of(vector) * y_of(vector));
  }

  /// A rung's sum is total + (e^(iJ) - 1) jumped, so its length is that of jumped - total / (1 - e^(iJ)),
  /// times jump_length. 1 / (1 - e^(iJ)) is 1/2 - i/32.
  FURROW_INLINE static u32 balance_of(u32 total) {
    const i32 x = x_of(total);
    const i32 y = y_of(total);
    return static_cast<u32>((x >> 1) + (y >> 5)) + (static_cast<u32>((y >> 1) - (x >> 5)) << 16);
  }

  Array<u32, ladders / Warp::size> found_;  ///< A ladder, and below it a bit for each rung.
  int count_ = 0;
};

}  // namespace furrow::jobs::slime
