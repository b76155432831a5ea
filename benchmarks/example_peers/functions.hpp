// The functions of examples/python, as one would write them in C++ for speed.
#pragma once

#include <furrow/function.hpp>

#ifdef __CUDA_ARCH__
#define FOUR_TURNS_AT_ONCE _Pragma("unroll 4")
#else
#define FOUR_TURNS_AT_ONCE
#endif

struct Slab {
  double thickness;
  double albedo;
  furrow::Histogram depths;
  using Members = furrow::Members<&Slab::depths>;

  struct State {
    double depth;
    double cosine;
  };
  using Result = furrow::Array<double, 2>;

  FURROW_INLINE static State start(furrow::Random& /*random*/) { return {0, 1}; }

  FURROW_INLINE bool step(State& state, furrow::Random& random, Result& result) const {
    state.depth -= state.cosine * furrow::log(random.uniform());
    result = {state.depth > thickness ? 1.0 : 0.0, state.depth < 0 ? 1.0 : 0.0};
    if (state.depth > thickness || state.depth < 0) return true;
    if (random.uniform() > albedo) {
      depths.add(state.depth);
      return true;
    }
    state.cosine = 2 * random.uniform() - 1;
    return false;
  }
};

struct BitErrors {
  double noise;

  FURROW_INLINE double operator()(furrow::Random& random) const {
    const auto word = static_cast<furrow::u32>(random.integers(0, furrow::i64{1} << 32));
    int errors = 0;
    FOUR_TURNS_AT_ONCE
    for (int place = 0; place < 32; ++place) {
      const bool bit = (word >> place & 1) != 0;
      errors += ((bit ? 1.0 : -1.0) + noise * random.normal() > 0) != bit ? 1 : 0;
    }
    return errors / 32.0;
  }
};

struct CreditLoss {
  furrow::View<double> exposures;
  furrow::View<double> thresholds;
  double common_share;
  double own_share;
  furrow::Quantiles losses{};
  using Members = furrow::Members<&CreditLoss::losses>;

  FURROW_INLINE double operator()(furrow::Random& random) const {
    const double economy = common_share * random.normal();
    double loss = 0;
    FOUR_TURNS_AT_ONCE
    for (furrow::u64 loan = 0; loan < exposures.size(); ++loan) {
      if (economy + own_share * random.normal() < thresholds[loan]) loss += exposures[loan];
    }
    losses.add(loss);
    return loss;
  }
};

struct HighBits {
  furrow::u64 low;

  static constexpr furrow::u64 multiplier = 0x5DEECE66D;

  FURROW_INLINE static bool next_is(furrow::u64& state, furrow::i64 chunk) {
    state = (state * multiplier + 11) & 0xffffffffffff;
    return static_cast<furrow::u32>(state >> 17) % 24 == static_cast<furrow::u32>(chunk & 31);
  }

  FURROW_INLINE static bool fits(furrow::u64 seed, furrow::i64 x, furrow::i64 z) {
    const furrow::i64 region = (x >> 5) * 341873128712 + (z >> 5) * 132897987541 + 14357617;
    furrow::u64 state = (seed + static_cast<furrow::u64>(region)) ^ multiplier;
    return next_is(state, x) && next_is(state, z);
  }

  FURROW_INLINE bool operator()(furrow::u64 high) const {
    const furrow::u64 seed = high << 20 | low;
    return fits(seed, -787, -475) && fits(seed, -509, -209) && fits(seed, 45, -986) &&
           fits(seed, 321, -1010) && fits(seed, 1427, -1533);
  }
};
