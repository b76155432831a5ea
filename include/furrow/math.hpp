// exp, log and sincos that give the same bits on every CPU and GPU.
//
// libm and libdevice round differently, so these use only operations that IEEE 754 defines exactly. Loops
// over them vectorise on a CPU, and a GPU branches round the ends of the range. The polynomials are minimax
// fits.
#pragma once

#ifndef __CUDACC_RTC__
#include <cmath>
#endif

#include "furrow/portable.hpp"

namespace furrow {

inline constexpr double ln_2 = 0.6931471805599453;
inline constexpr double log2_e = 1.4426950408889634;
inline constexpr double pi = 3.141592653589793;

FURROW_INLINE double fma(double a, double b, double c) { return ::fma(a, b, c); }
FURROW_INLINE float fma(float a, float b, float c) { return ::fmaf(a, b, c); }
FURROW_INLINE double sqrt(double x) { return ::sqrt(x); }

/// c0 + c1 x + c2 x² + ..., by Horner's rule.
template <class Real, int Size>
FURROW_INLINE Real polynomial(Real x, const Array<Real, Size>& c) {
  Real sum = c[Size - 1];
  FURROW_UNROLL
  for (int power = Size - 2; power >= 0; --power) sum = fma(sum, x, c[power]);
  return sum;
}

/// sqrt(x) for 1e-200 < x < 1e200. The GPU's own has a branch for the rest, which costs as much as the root.
FURROW_INLINE double sqrt_of_moderate(double x) {
#ifdef __CUDA_ARCH__
  // 1/√x to 20 bits and then to all, and a last step that rounds correctly (Markstein, 1990).
  double inverse = 0;
  asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(inverse) : "d"(x));
  const double error = fma(x, -(inverse * inverse), 1.0);
  inverse = fma(fma(error, 0.375, 0.5), inverse * error, inverse);
  const double root = x * inverse;
  return fma(fma(root, -root, x), 0.5 * inverse, root);
#else
  return sqrt(x);
#endif
}

struct SinCos {
  double sin;
  double cos;
};

namespace detail {

// Entry j is the bits of 2^(j/32), less j << 47, so that adding k << 47 gives 2^(k/32) for any k = j mod 32.
// 32 entries fill two cache lines: a warp's scattered reads cost a GPU two transactions at most.
struct alignas(256) PowersOfTwo {
  Array<u64, 32> bits = {0x3ff0000000000000, 0x3fefd9b0d3158574, 0x3fefb5586cf9890f, 0x3fef9301d0125b51,
                         0x3fef72b83c7d517b, 0x3fef54873168b9aa, 0x3fef387a6e756238, 0x3fef1e9df51fdee1,
                         0x3fef06fe0a31b715, 0x3feef1a7373aa9cb, 0x3feedea64c123422, 0x3feece086061892d,
                         0x3feebfdad5362a27, 0x3feeb42b569d4f82, 0x3feeab07dd485429, 0x3feea47eb03a5585,
                         0x3feea09e667f3bcd, 0x3fee9f75e8ec5f74, 0x3feea11473eb0187, 0x3feea589994cce13,
                         0x3feeace5422aa0db, 0x3feeb737b0cdc5e5, 0x3feec49182a3f090, 0x3feed503b23e255d,
                         0x3feee89f995ad3ad, 0x3feeff76f2fb5e47, 0x3fef199bdd85529c, 0x3fef3720dcef9069,
                         0x3fef5818dcfba487, 0x3fef7c97337b9b5f, 0x3fefa4afa2a490da, 0x3fefd0765b6e4540};
};

// A GPU takes two instructions to make a literal double, each time it is used, and at most one to read these.
struct Coefficients {
  Array<double, 5> exp2 = {0.6931471805599453, 0.24022650695623157, 0.05550410866453748, 0.009618176115571158,
                           0.0013333604694153824};
  Array<double, 8> log = {-0.499999999999994,   0.33333333333387816, -0.2500000002448953,
                          0.20000000241639426,  -0.1666652820280094, 0.14277511148546432,
                          -0.12305067303467906, 0.08942542732136223};
  Array<double, 7> sin = {1.5707963267948966,    -0.6459640975062443,   0.07969262624604301,
                          -0.004681754132340976, 0.0001604411507421909, -3.59864335298231e-06,
                          5.633933781537854e-08};
  Array<double, 6> cos = {-1.233700550136169,    0.2536695079008304,      -0.02086348075319688,
                          0.0009192601014426249, -2.5200703761965414e-05, 4.6632053886903437e-07};
  Array<double, 32> inverse_normal = {
      3.0553781792804795,  3.169800273330129,    0.4255916530550703,  -0.8116467155188949,
      0.8932447703444331,  -0.10868135778727014, -1.1808400676946946, 1.2707784823944852,
      0.7585303854441726,  -2.579443965596977,   0.7929722337704922,  3.3498950693542384,
      -3.6093113505585177, -2.5681707321798353,  7.261293412918893,   -0.6741510844303022,
      -10.585613567052537, 6.219049560667449,    12.07804667075252,   -12.031962822363223,
      -10.878338098710646, 14.928563572678549,   7.5949526412647534,  -13.14052830513064,
      -3.9586621878931867, 8.201393212799037,    1.4454804945058768,  -3.462714224336936,
      -0.3288267206342718, 0.8876974489679595,   0.03497518883740694, -0.10431891256796126};
};

inline constexpr PowersOfTwo host_powers_of_two;
inline constexpr Coefficients host_coefficients;
#ifdef __CUDACC__
static __device__ const PowersOfTwo device_powers_of_two;
static __constant__ Coefficients device_coefficients;
#endif

FURROW_INLINE const Coefficients& coefficients() {
#ifdef __CUDA_ARCH__
  return device_coefficients;
#else
  return host_coefficients;
#endif
}

/// 2^(k/32), for k in two's complement. Only the low 17 bits of k count.
FURROW_INLINE double power_of_two_in_32nds(u64 k) {
#ifdef __CUDA_ARCH__
  const auto low_k = static_cast<u32>(k);
  const u64 address = reinterpret_cast<u64>(&device_powers_of_two) | low_k * 8 % 256;
  const int2 entry = __ldg(reinterpret_cast<const int2*>(address));
  return __hiloint2double(static_cast<int>(static_cast<u32>(entry.y) + (low_k << 15)), entry.x);
#else
  return bits_as<double>(host_powers_of_two.bits.items[k % 32] + (k << 47));
#endif
}

// Adding this rounds a number to a multiple of 1/32, and leaves that multiple in the sum's low bits.
inline constexpr double round_to_32nds = 0x1.8p47;

/// The power k/32 + rest, where `rounded` is k/32 + round_to_32nds and |rest| <= 1/64.
struct ReducedPower {
  double rounded;
  double rest;
};

FURROW_INLINE ReducedPower reduced_product(double a, double b) {
  const double rounded = fma(a, b, round_to_32nds);
  return {rounded, fma(a, b, round_to_32nds - rounded)};
}

FURROW_INLINE ReducedPower reduced_power_of_e(double x) {
  constexpr double log2_e_remainder = 2.0355273740931033e-17;
  const ReducedPower product = reduced_product(x, log2_e);
  return {product.rounded, fma(x, log2_e_remainder, product.rest)};
}

/// 2^power, for |power| <= 1022.
FURROW_INLINE double exp2_reduced(ReducedPower power) {
  const double whole = power_of_two_in_32nds(bits_as<u64>(power.rounded));
  const double slope = polynomial(power.rest, coefficients().exp2);
  return fma(whole * power.rest, slope, whole);
}

/// 2^power, for |power| <= 1100. Unless it is `moderate`, a last product overflows or rounds to a subnormal.
FURROW_INLINE double exp2_reduced(ReducedPower power, bool moderate) {
  const double shift = moderate ? 0 : ::copysign(128.0, power.rounded - round_to_32nds);
  const auto scale = bits_as<double>(bits_as<u64>(shift + (0x1p52 + 1023)) << 52);
  return exp2_reduced({power.rounded - shift, power.rest}) * scale;
}

/// e^x is a normal double up to this size of x.
inline constexpr double moderate_power_of_e = 708;

FURROW_INLINE double clamped_to(double limit, double x) {
  return ::fabs(x) > limit ? ::copysign(limit, x) : x;
}

/// Whether 2^-1020 <= x < 2^1020, where signed_log holds.
FURROW_INLINE bool is_moderate(double x) { return (bits_as<u64>(x) >> 52) - 3 < 2040; }

/// sign log(x) + offset, for a sign of 1 or -1. Neither costs anything in here.
template <int Terms = 8>
FURROW_INLINE double signed_log(double x, double sign, double offset = -0.0,
                                const Array<double, Terms>& series = coefficients().log) {
  // A double's bits are nearly linear in its logarithm: they give a k with x 2^(k/32) in [0.989, 1.073].
#ifdef __CUDA_ARCH__
  const int whole_k = (0x3ff03fff - __double2hiint(x)) >> 15;
  const double k = whole_k;
#else
  // AVX2 cannot turn an integer into a double.
  constexpr u64 bias = u64{1023} * 32;
  const u64 bias_less_k = (bits_as<u64>(x) + (u64{1} << 46)) >> 47;
  const u64 whole_k = bias - bias_less_k;
  const double k = (0x1p52 + bias) - bits_as<double>(bits_as<u64>(0x1p52) | bias_less_k);
#endif
  const double r = fma(x, power_of_two_in_32nds(static_cast<u64>(whole_k)), -1.0);
  const double ratio = fma(polynomial(r, series), r, 1.0);
  return fma(sign * r, ratio, fma(k, sign * -ln_2 / 32, offset));
}

/// The sine and cosine of x quarter turns, for |x| <= 1/2.
FURROW_INLINE SinCos sincos_reduced(double x) {
  const double square = x * x;
  return {x * polynomial(square, coefficients().sin),
          fma(polynomial(square, coefficients().cos), square, 1.0)};
}

// Adding this rounds a number to a whole one, and leaves that in the sum's low bits.
inline constexpr double round_to_whole = 0x1.8p52;

/// The sine and cosine of k + rest quarter turns, where `rounded` is k + round_to_whole and |rest| <= 1/2.
FURROW_INLINE SinCos sincos_reduced(double rounded, double rest) {
  const SinCos part = sincos_reduced(rest);
  const u64 quarters = bits_as<u64>(rounded);
  const bool odd = quarters % 2 != 0;
  return {bits_as<double>(bits_as<u64>(odd ? part.cos : part.sin) ^ quarters / 2 << 63),
          bits_as<double>(bits_as<u64>(odd ? part.sin : part.cos) ^ (quarters + 1) / 2 << 63)};
}

}  // namespace detail

/// e^x, to a relative error of 2e-15. It underflows through the subnormals to 0, and overflows to infinity.
FURROW_INLINE double exp(double x) {
  const bool moderate = ::fabs(x) <= detail::moderate_power_of_e;
  if (on_gpu && moderate) return detail::exp2_reduced(detail::reduced_power_of_e(x));
  return detail::exp2_reduced(detail::reduced_power_of_e(detail::clamped_to(750, x)), moderate);
}

/// A kernel that must stay finite, and that has no time for the ends of the range, says `using clamped::exp`.
namespace clamped {

/// e^x for |x| <= 708. An x beyond ±708 counts as ±708.
FURROW_INLINE double exp(double x) {
  return detail::exp2_reduced(detail::reduced_power_of_e(detail::clamped_to(detail::moderate_power_of_e, x)));
}

}  // namespace clamped

/// 2^(a b) for |a b| <= 1022, unchecked: any other product gives a number with no meaning.
FURROW_INLINE double exp2_of_moderate_product(double a, double b) {
  return detail::exp2_reduced(detail::reduced_product(a, b));
}

/// 2^(a b), with the error and the range of exp. The product is never rounded.
FURROW_INLINE double exp2_product(double a, double b) {
  constexpr double limit = 1100;
  const double product = a * b;
  const bool moderate = ::fabs(product) <= 1022;
  if (on_gpu && moderate) return exp2_of_moderate_product(a, b);
  const bool far = ::fabs(product) > limit;
  return detail::exp2_reduced(detail::reduced_product(far ? ::copysign(limit, product) : a, far ? 1 : b),
                              moderate);
}

/// log(x) for 1e-307 < x < 1e307, unchecked: any other x gives a number with no meaning.
FURROW_INLINE double log_of_moderate(double x) { return detail::signed_log(x, 1); }

/// The natural logarithm, to an error of 4e-16 max(1, |log x|). 0 gives -infinity, and a negative x NaN.
FURROW_INLINE double log(double x) {
  double offset = 0;
  if (!detail::is_moderate(x)) {
    const double limit = x < 0 ? NAN : x == 0 ? -HUGE_VAL : x;
    offset = x > 0 && x < HUGE_VAL ? ::copysign(64 * ln_2, x - 1) : limit;
    // This leaves 0 and infinity a finite signed_log. A constant in their place would keep GCC from
    // vectorising.
    x = x < 1 ? x * 0x1p64 : bits_as<double>(bits_as<u64>(x) - (u64{64} << 52));
  }
  return detail::signed_log(x, 1, offset);
}

/// The sine and cosine of x quarter turns, to an error of 4e-16. Past |x| = 1e15 both are NaN.
FURROW_INLINE SinCos sincos_quarter_turns(double x) {
  x = ::fabs(x) <= 1e15 ? x : NAN;
  const double rounded = x + detail::round_to_whole;
  return detail::sincos_reduced(rounded, x - (rounded - detail::round_to_whole));
}

/// The sine and cosine of x radians, to an error of 6e-16. Past |x| = 1e12 both are NaN.
FURROW_INLINE SinCos sincos(double x) {
  constexpr double quarters_per_radian = 0.6366197723675814;
  constexpr double remainder = -3.935735335036497e-17;
  x = ::fabs(x) <= 1e12 ? x : NAN;
  const double rounded = fma(x, quarters_per_radian, detail::round_to_whole);
  return detail::sincos_reduced(
      rounded, fma(x, remainder, fma(x, quarters_per_radian, detail::round_to_whole - rounded)));
}

}  // namespace furrow
