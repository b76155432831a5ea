// exp, log and sincos that give the same bits on every CPU and GPU.
//
// libm and libdevice round differently, so these use only operations that IEEE 754 defines exactly. They have
// no branches, so that loops over them vectorise. The polynomials are minimax fits on the stated intervals.
#pragma once

#include <cmath>

#include "furrow/portable.hpp"

namespace furrow {

inline constexpr double ln_2 = 0.6931471805599453;
inline constexpr double log2_e = 1.4426950408889634;
inline constexpr double pi = 3.141592653589793;

FURROW_INLINE double fma(double a, double b, double c) { return ::fma(a, b, c); }
FURROW_INLINE float fma(float a, float b, float c) { return ::fmaf(a, b, c); }
FURROW_INLINE double sqrt(double x) { return ::sqrt(x); }

/// c0 + c1 x + c2 x² + ..., by Horner's rule.
template <class Real, class... Higher>
FURROW_INLINE Real polynomial(Real x, Real c0, Higher... higher) {
  if constexpr (sizeof...(higher) == 0) {
    return c0;
  } else {
    return fma(polynomial(x, higher...), x, c0);
  }
}

struct SinCos {
  double sin;
  double cos;
};

namespace detail {

// Entry j is the bits of 2^(j/32), less j << 47, so that adding k << 47 gives 2^(k/32) for any k = j mod 32.
// 32 entries fill two cache lines: a warp's scattered reads cost a GPU two transactions at most.
#define FURROW_POWERS_OF_TWO                                                                                \
  {                                                                                                         \
    0x3ff0000000000000, 0x3fefd9b0d3158574, 0x3fefb5586cf9890f, 0x3fef9301d0125b51, 0x3fef72b83c7d517b,     \
        0x3fef54873168b9aa, 0x3fef387a6e756238, 0x3fef1e9df51fdee1, 0x3fef06fe0a31b715, 0x3feef1a7373aa9cb, \
        0x3feedea64c123422, 0x3feece086061892d, 0x3feebfdad5362a27, 0x3feeb42b569d4f82, 0x3feeab07dd485429, \
        0x3feea47eb03a5585, 0x3feea09e667f3bcd, 0x3fee9f75e8ec5f74, 0x3feea11473eb0187, 0x3feea589994cce13, \
        0x3feeace5422aa0db, 0x3feeb737b0cdc5e5, 0x3feec49182a3f090, 0x3feed503b23e255d, 0x3feee89f995ad3ad, \
        0x3feeff76f2fb5e47, 0x3fef199bdd85529c, 0x3fef3720dcef9069, 0x3fef5818dcfba487, 0x3fef7c97337b9b5f, \
        0x3fefa4afa2a490da, 0x3fefd0765b6e4540                                                              \
  }
// NOLINTBEGIN(modernize-avoid-c-arrays)
alignas(128) inline constexpr u64 host_powers_of_two[32] = FURROW_POWERS_OF_TWO;
#ifdef __CUDACC__
alignas(128) static __device__ const u64 device_powers_of_two[32] = FURROW_POWERS_OF_TWO;
#endif
// NOLINTEND(modernize-avoid-c-arrays)
#undef FURROW_POWERS_OF_TWO

/// 2^(k/32), for k in two's complement. Only the low 17 bits of k count.
FURROW_INLINE double power_of_two_in_32nds(u64 k) {
#ifdef __CUDA_ARCH__
  const u64 entry = device_powers_of_two[k % 32];
#else
  const u64 entry = host_powers_of_two[k % 32];
#endif
  return bits_as<double>(entry + (k << 47));
}

// Adding this rounds a number to a multiple of 1/32, and leaves that multiple in the sum's low bits.
inline constexpr double round_to_32nds = 0x1.8p47;

/// 2^(k/32 + rest), where `rounded` is k/32 + round_to_32nds and |rest| <= 1/64.
FURROW_INLINE double exp2_reduced(double rounded, double rest) {
  const double power = power_of_two_in_32nds(bits_as<u64>(rounded));
  const double slope = polynomial(rest, 0.6931471805599453, 0.24022650695623157, 0.05550410866453748,
                                  0.009618176115571158, 0.0013333604694153824);
  return fma(power * rest, slope, power);
}

}  // namespace detail

/// 2^(a b) for |a b| < 1022, to a relative error of 2e-15. The product is never rounded.
FURROW_INLINE double exp2_product(double a, double b) {
  const double rounded = fma(a, b, detail::round_to_32nds);
  return detail::exp2_reduced(rounded, fma(a, b, detail::round_to_32nds - rounded));
}

/// e^x, to a relative error of 2e-15. An x beyond ±708 counts as ±708.
FURROW_INLINE double exp(double x) {
  constexpr double limit = 708;
  constexpr double log2_e_remainder = 2.0355273740931033e-17;
  x = lesser(greater(x, -limit), limit);
  const double rounded = fma(x, log2_e, detail::round_to_32nds);
  const double rest = fma(x, log2_e, detail::round_to_32nds - rounded);
  return detail::exp2_reduced(rounded, fma(x, log2_e_remainder, rest));
}

/// The natural logarithm for 1e-307 < x < 1e307, to an error of 4e-16 max(1, |log x|).
FURROW_INLINE double log(double x) {
  // A double's bits are nearly linear in its logarithm: they give a k with x / 2^(k/32) in [0.989, 1.073].
  constexpr u64 bias = u64{1023} * 32;
  const u64 biased_k = (bits_as<u64>(x) + (u64{1} << 46)) >> 47;
  const double k = bits_as<double>(bits_as<u64>(0x1p52) | biased_k) - (0x1p52 + bias);
  const double r = fma(x, detail::power_of_two_in_32nds(bias - biased_k), -1.0);
  const double ratio =
      polynomial(r, 1.0, -0.499999999999994, 0.33333333333387816, -0.2500000002448953, 0.20000000241639426,
                 -0.1666652820280094, 0.14277511148546432, -0.12305067303467906, 0.08942542732136223);
  return fma(r, ratio, k * (ln_2 / 32));
}

/// The sine and cosine of x quarter turns, for |x| <= 1/2, to an error of 4e-16.
FURROW_INLINE SinCos sincos_quarter_turns(double x) {
  const double square = x * x;
  return {x * polynomial(square, 1.5707963267948966, -0.6459640975062443, 0.07969262624604301,
                         -0.004681754132340976, 0.0001604411507421909, -3.59864335298231e-06,
                         5.633933781537854e-08),
          polynomial(square, 1.0, -1.233700550136169, 0.2536695079008304, -0.02086348075319688,
                     0.0009192601014426249, -2.5200703761965414e-05, 4.6632053886903437e-07)};
}

}  // namespace furrow
