// Numbers of twice a double's digits, with their logarithm and exponential. Python's users expect 10.0 ** 2
// to be 100 and log2(8) to be 3, which needs a dozen bits more than furrow's own exp and log give.
#pragma once

#include "furrow/math.hpp"

// FURROW_CALLED marks a function so long that inlining every call would only slow the compiler.
#ifdef __CUDACC__
#define FURROW_CALLED __host__ __device__ inline
#else
#define FURROW_CALLED inline
#endif

namespace furrow::python {

/// high + low, where `high` is the double nearest to the sum.
struct Wide {
  double high;
  double low = 0;
};

FURROW_INLINE Wide exact_sum(double a, double b) {
  const double sum = a + b;
  const double from_b = sum - a;
  return {sum, (a - (sum - from_b)) + (b - from_b)};
}

/// For |large| >= |small|.
FURROW_INLINE Wide ordered_sum(double large, double small) {
  const double sum = large + small;
  return {sum, small - (sum - large)};
}

FURROW_INLINE Wide operator-(Wide a) { return {-a.high, -a.low}; }

FURROW_INLINE Wide operator+(Wide a, Wide b) {
  const Wide sum = exact_sum(a.high, b.high);
  return ordered_sum(sum.high, sum.low + (a.low + b.low));
}

FURROW_INLINE Wide operator*(Wide a, Wide b) {
  const double product = a.high * b.high;
  return ordered_sum(product, fma(a.high, b.low, fma(a.low, b.high, fma(a.high, b.high, -product))));
}

FURROW_INLINE Wide wide_ln_2() { return {0.6931471805599453, 2.3190468138462996e-17}; }
FURROW_INLINE Wide wide_third() { return {0.3333333333333333, 1.850371707708594e-17}; }

/// 2^k, for |k| <= 1022.
FURROW_INLINE double two_to_the(int k) { return bits_as<double>(static_cast<u64>(k + 1023) << 52); }

/// The logarithm of a finite x > 0, to 64 bits.
FURROW_CALLED Wide wide_log(double x) {
  constexpr u64 root_of_half = 0x3fe6a09e667f3bcd;
  const bool tiny = x < 0x1p-1000;
  const u64 bits = bits_as<u64>(tiny ? x * 0x1p64 : x);
  const i64 k = static_cast<i64>(bits - root_of_half) >> 52;
  const auto m = bits_as<double>(bits - (static_cast<u64>(k) << 52));
  // log m = 2 (s + s³/3 + s⁵/5 + ...), where s = (m - 1) / (m + 1).
  const Wide below = exact_sum(m, 1);
  const double inverse = 1 / below.high;
  const double s = (m - 1) * inverse;
  const Wide ratio = {s, fma(-s, below.low, fma(-s, below.high, m - 1)) * inverse};
  const Wide square = ratio * ratio;
  const Array<double, 8> tail = {0.4,
                                 0.2857142857142938,
                                 0.2222222222164882,
                                 0.1818181833699257,
                                 0.15384594791762352,
                                 0.13334813971292003,
                                 0.11705988156500907,
                                 0.11725771221811145};
  const Wide series = wide_third() + Wide{0.5 * square.high * polynomial(square.high, tail)};
  const Wide half = ratio + ratio * square * series;
  const double twos = static_cast<int>(k) - (tiny ? 64 : 0);
  return Wide{twos} * wide_ln_2() + Wide{2 * half.high, 2 * half.low};
}

/// 2^twos (1 + rest).
struct Exponential {
  int twos;
  Wide rest;
};

/// e^x, for |x| <= 800.
FURROW_CALLED Exponential split_exp(Wide x) {
  const double k = ::rint(x.high * log2_e);
  const Wide r = exact_sum(fma(-k, wide_ln_2().high, x.high), fma(-k, wide_ln_2().low, x.low));
  const Wide square = r * r;
  const Array<double, 10> tail = {0.16666666666666669,    0.041666666666666664,   0.008333333333330032,
                                  0.0013888888888886532,  0.00019841269863201828, 2.480158731725034e-05,
                                  2.7557268229963227e-06, 2.755728280527787e-07,  2.5100494788905042e-08,
                                  2.0911314678813155e-09};
  return {static_cast<int>(k), r + square * ordered_sum(0.5, r.high * polynomial(r.high, tail))};
}

/// e^x for any x, to little more than half an ulp.
FURROW_CALLED double wide_exp(Wide x) {
  if (!(::fabs(x.high) <= 800)) return x.high < 0 ? 0 : x.high * 1e308;
  const Exponential power = split_exp(x);
  const int half = power.twos / 2;
  return (Wide{1} + power.rest).high * two_to_the(half) * two_to_the(power.twos - half);
}

}  // namespace furrow::python
