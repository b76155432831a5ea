// European calls and puts under Black-Scholes: one normal for each path.
#pragma once

#include "furrow/fixed_sum.hpp"
#include "furrow/kernel.hpp"
#include "furrow/random.hpp"

namespace furrow::jobs::price {

/// An option in units of its median final price. A path's growth is 2^(log2_deviation z), and the lane sums
/// its payoff less the pivot, which is max(sign growth + offset, floor).
struct EuropeanLanes {
  u64 key;
  double log2_deviation;
  double sign;  ///< 0: the row is another kernel's.
  double offset;
  double floor;
  FixedSum sum;
  FixedSum sum_of_squares;
};

struct EuropeanTally {
  static constexpr int paths = 0;
  static constexpr int paid = 1;
  static constexpr int sum = 2;
  static constexpr int sum_of_squares = sum + FixedSum::words;
  static constexpr int words = sum_of_squares + FixedSum::words;
};

inline constexpr u32 paths_per_lane = 1024;

FURROW_INLINE double growth(double scaled_radius, double direction) {
  return exp2_of_moderate_product(scaled_radius, direction);
}
FURROW_INLINE float growth(float scaled_radius, float direction) {
  return f32::exp2_of_moderate(scaled_radius * direction);
}

/// Adds 1 if a > b. Left to itself, nvcc spends two or three instructions on the addition.
template <class Real>
FURROW_INLINE BitsOf<Real> count_above(Real a, Real b, BitsOf<Real> count) {
#ifdef __CUDA_ARCH__
  auto low = static_cast<u32>(count);
  asm("{.reg .pred p; setp.ne.u32 p, %1, 0; @p add.u32 %0, %0, 1;}" : "+r"(low) : "r"(a > b ? 1 : 0));
  return low;
#else
  return count + (a > b ? 1 : 0);
#endif
}

template <class Real>
struct EuropeanKernel {
  static constexpr int tally_words = EuropeanTally::words;

  const EuropeanLanes* options;
  u64 paths;

  FURROW_INLINE void operator()(Unit lane, u64* tally, const RecordSink& /*records*/) const {
    const EuropeanLanes& option = options[lane.group];
    if (option.sign == 0) return;
    const u64 key = option.key;
    const auto deviation = static_cast<Real>(option.log2_deviation);
    const auto sign = static_cast<Real>(option.sign);
    const auto offset = static_cast<Real>(option.offset);
    const auto floor = static_cast<Real>(option.floor);
    const auto lane_paths =
        static_cast<u32>(lesser<u64>(paths - lane.index * paths_per_lane, paths_per_lane));

    // A draw makes four paths. The result is their sum, their sum of squares, and how many paid.
    const auto draw_paths = [=](u32 draw, u32 wanted) FURROW_INLINE_LAMBDA {
      const RandomWords words = philox(key, lane.index, draw);
      const NormalPair<Real> left = normal_pair<Real>(words[0], words[1]);
      const NormalPair<Real> right = normal_pair<Real>(words[2], words[3]);
      const Array<Real, 4> growths = {
          growth(deviation * left.radius, left.first), growth(deviation * left.radius, left.second),
          growth(deviation * right.radius, right.first), growth(deviation * right.radius, right.second)};
      Real sum = 0;
      Real squares = 0;
      BitsOf<Real> paid = 0;
      FURROW_UNROLL
      for (u32 path = 0; path < 4; ++path) {
        const Real payoff = fma(sign, growths[static_cast<int>(path)], offset);
        const Real value = payoff > floor ? payoff : floor;
        if (path >= wanted) continue;
        sum = path == 0 ? value : sum + value;
        squares = fma(value, value, squares);
        paid = count_above(payoff, floor, paid);
      }
      return Array<Real, 3>{sum, squares, bits_as<Real>(paid)};
    };

    Real sum = 0;
    Real squares = 0;
    u32 paid = 0;
    const auto add = [&](const Array<Real, 3>& draw) FURROW_INLINE_LAMBDA {
      sum += draw[0];
      squares += draw[1];
      paid += static_cast<u32>(bits_as<BitsOf<Real>>(draw[2]));
    };
    // In f64, nvcc works out Philox's round keys again in each turn of the loop.
    for_each_in_order<sizeof(Real) == sizeof(double) ? 2 : 1>(
        lane_paths / 4, [=](u32 draw) FURROW_INLINE_LAMBDA { return draw_paths(draw, 4); }, add);
    if (lane_paths % 4 != 0) add(draw_paths(lane_paths / 4, lane_paths % 4));

    tally[EuropeanTally::paths] += lane_paths;
    tally[EuropeanTally::paid] += paid;
    option.sum.add(sum, tally + EuropeanTally::sum);
    option.sum_of_squares.add(squares, tally + EuropeanTally::sum_of_squares);
  }
};

}  // namespace furrow::jobs::price
