// The functions of Python's `math`, from operations that IEEE 754 defines exactly, so that every device gives
// the same bits. exp, log, sin and cos are furrow's own; the others are within 4 ulps unless they say
// otherwise. Outside its domain a function gives NaN or an infinity, which its caller turns into a fault.
#pragma once

#include "furrow/python_wide.hpp"

// Each calls EACH(name) for the functions of so many doubles. The interpreter gets them from here.
// clang-format off
#define FURROW_PYTHON_MATH_OF_ONE(EACH)                                                                    \
  EACH(sqrt) EACH(cbrt) EACH(exp) EACH(exp2) EACH(expm1) EACH(log) EACH(log2) EACH(log10) EACH(log1p)      \
  EACH(sin) EACH(cos) EACH(tan) EACH(asin) EACH(acos) EACH(atan) EACH(degrees) EACH(radians)               \
  EACH(sinh) EACH(cosh) EACH(tanh) EACH(asinh) EACH(acosh) EACH(atanh)                                     \
  EACH(erf) EACH(erfc) EACH(gamma) EACH(lgamma) EACH(fabs)
#define FURROW_PYTHON_MATH_OF_TWO(EACH)                                                                    \
  EACH(pow) EACH(log_to_base) EACH(hypot) EACH(atan2) EACH(fmod) EACH(copysign)
// clang-format on

namespace furrow::python {

FURROW_INLINE double infinity() { return bits_as<double>(u64{0x7ff} << 52); }
FURROW_INLINE double not_a_number() { return bits_as<double>(u64{0xfff} << 51); }
FURROW_INLINE bool isnan(double x) { return x != x; }
FURROW_INLINE bool isinf(double x) { return ::fabs(x) == infinity(); }
FURROW_INLINE bool isfinite(double x) { return ::fabs(x) < infinity(); }

using furrow::exp;
using furrow::log;
using furrow::sqrt;

FURROW_INLINE double fabs(double x) { return ::fabs(x); }
FURROW_INLINE double fmod(double x, double y) { return ::fmod(x, y); }
FURROW_INLINE double sin(double x) { return furrow::sincos(x).sin; }
FURROW_INLINE double cos(double x) { return furrow::sincos(x).cos; }
FURROW_INLINE double degrees(double x) { return x * (180 / pi); }
FURROW_INLINE double radians(double x) { return x * (pi / 180); }

/// Devices differ in the sign that they give a NaN, so it counts as positive.
FURROW_INLINE double copysign(double x, double y) { return ::copysign(x, isnan(y) ? 1.0 : y); }

FURROW_INLINE double tan(double x) {
  const SinCos angle = furrow::sincos(x);
  return angle.sin / angle.cos;
}

// Powers and logarithms

FURROW_INLINE double scaled_log(double x, Wide scale) {
  return x > 0 && isfinite(x) ? (wide_log(x) * scale).high
         : x == 0             ? -infinity()
         : x < 0              ? not_a_number()
                              : x;
}

FURROW_INLINE double log2(double x) { return scaled_log(x, {log2_e, 2.0355273740931033e-17}); }
FURROW_INLINE double log10(double x) { return scaled_log(x, {0.4342944819032518, 1.098319650216765e-17}); }

FURROW_INLINE double log_to_base(double x, double base) {
  return base > 0 ? scaled_log(x, {1}) / scaled_log(base, {1}) : not_a_number();
}

FURROW_CALLED double log1p(double x) {
  if (x == 0 || !(x > -1 && isfinite(x))) return x == -1 ? -infinity() : x < -1 ? not_a_number() : x;
  const Wide sum = exact_sum(1, x);
  return (wide_log(sum.high) + Wide{sum.low / sum.high}).high;
}

FURROW_CALLED double expm1(double x) {
  if (x == 0) return x;
  if (!(fabs(x) < 45)) return wide_exp({x}) - 1;
  const Exponential power = split_exp({x});
  const double scale = two_to_the(power.twos);
  return (exact_sum(scale, -1) + Wide{scale} * power.rest).high;
}

FURROW_INLINE double exp2(double x) { return wide_exp(fabs(x) < 2000 ? Wide{x} * wide_ln_2() : Wide{x}); }

FURROW_INLINE double cbrt(double x) {
  return x != 0 && isfinite(x) ? copysign(wide_exp(wide_log(fabs(x)) * wide_third()), x) : x;
}

FURROW_CALLED double general_pow(double x, double y) {
  if (y == 0 || x == 1) return 1;
  if (isnan(x) || isnan(y)) return not_a_number();
  const double size = fabs(x);
  const bool whole = ::rint(y) == y;
  const double sign = whole && ::rint(y / 2) != y / 2 ? copysign(1, x) : 1;
  if (size == 0 || isinf(size) || fabs(y) > 1e100) {
    return sign * (size == 1 ? 1 : (size > 1) == (y > 0) ? infinity() : 0);
  }
  return x < 0 && !whole ? not_a_number() : sign * wide_exp(wide_log(size) * Wide{y});
}

/// The powers that people write as constants cost what they would by hand.
FURROW_INLINE double pow(double x, double y) {
  if (y == 2) return x * x;
  if (y == 3) return x * x * x;
  if (y == 4) return (x * x) * (x * x);
  if (y == -1) return 1 / x;
  if (y == 0.5) return x == -infinity() ? infinity() : sqrt(x) + 0.0;
  return general_pow(x, y);
}

FURROW_INLINE double hypot(double x, double y) {
  if (isinf(x) || isinf(y)) return infinity();
  const double size = fabs(x) + fabs(y);
  const double scale = size > 0x1p500 ? 0x1p600 : size < 0x1p-450 ? 0x1p-600 : 1;
  const double inverse = size > 0x1p500 ? 0x1p-600 : size < 0x1p-450 ? 0x1p600 : 1;
  x *= inverse;
  y *= inverse;
  return sqrt(fma(x, x, y * y)) * scale;
}

// Angles

FURROW_CALLED double atan(double x) {
  constexpr double tan_of_eighth = 0.41421356237309503;  // of a half turn
  const double size = fabs(x);
  const double quarters = size <= tan_of_eighth ? 0 : size <= tan_of_eighth + 2 ? 1 : 2;
  const double t = (quarters == 0   ? size
                    : quarters == 1 ? size - 1
                                    : -1) /
                   (quarters == 0   ? 1
                    : quarters == 1 ? size + 1
                                    : size);
  const Array<double, 11> series = {-0.3333333333333333,  0.19999999999995416,  -0.14285714284644896,
                                    0.11111111013517383,  -0.0909090450755384,  0.07692181553432291,
                                    -0.06664488411798739, 0.05857949051651406,  -0.050844051701967326,
                                    0.03920151873355892,  -0.019140021905694565};
  constexpr double quarter_pi_remainder = 3.061616997868383e-17;
  const double small = fma(t * t * t, polynomial(t * t, series), quarters * quarter_pi_remainder);
  return copysign(fma(quarters, pi / 4, t + small), x);
}

FURROW_INLINE double atan2(double y, double x) {
  const double angle = atan(isinf(x) && isinf(y) ? 1 : x == 0 && y == 0 ? 0 : fabs(y / x));
  return copysign(copysign(1, x) < 0 ? pi - angle : angle, y);
}

FURROW_INLINE double asin(double x) { return atan(x / sqrt(fma(-x, x, 1.0))); }
FURROW_INLINE double acos(double x) { return 2 * atan(sqrt((1 - x) / (1 + x))); }

// Hyperbolic functions

/// Beyond this, e^-x is lost beside e^x.
inline constexpr double one_sided = 25;

FURROW_INLINE double cosh(double x) {
  const double half = wide_exp(fabs(x) < 2000 ? Wide{fabs(x)} + -wide_ln_2() : Wide{fabs(x)});
  return half + 0.25 / half;
}

FURROW_INLINE double sinh(double x) {
  if (fabs(x) > one_sided) return copysign(cosh(x), x);
  const double rise = expm1(fabs(x));
  return copysign((rise + rise / (rise + 1)) / 2, x);
}

FURROW_INLINE double tanh(double x) {
  const double rise = expm1(2 * (fabs(x) > one_sided ? one_sided : fabs(x)));
  return copysign(rise / (rise + 2), x);
}

FURROW_INLINE double asinh(double x) {
  const double size = fabs(x);
  if (size > 0x1p30) return copysign(log1p(size - 1) + ln_2, x);
  return copysign(log1p(size + size * size / (1 + sqrt(fma(size, size, 1.0)))), x);
}

FURROW_INLINE double acosh(double x) {
  if (x > 0x1p30) return log1p(x - 1) + ln_2;
  return x < 1 ? not_a_number() : log1p(x - 1 + sqrt((x - 1) * (x + 1)));
}

FURROW_INLINE double atanh(double x) { return copysign(log1p(2 * fabs(x) / (1 - fabs(x))) / 2, x); }

// Special functions

/// erf(x), for |x| <= 1/2.
FURROW_INLINE double central_erf(double x) {
  const Array<double, 10> series = {1.1283791670955126,     -0.3761263890318375,     0.1128379167095487,
                                    -0.02686617064499972,   0.0052239776220169365,   -0.0008548326510724796,
                                    0.00012055286202005714, -1.4923003368152099e-05, 1.637123442577e-06,
                                    -1.462091340945175e-07};
  return x * polynomial(x * x, series);
}

/// erfc(x), for x >= 1/2. (1 + 2x) exp(x²) erfc(x) is a smooth function of (x - 4) / (x + 4).
FURROW_CALLED double tail_erfc(double x) {
  if (x > 28) return 0;
  const Array<double, 22> series = {
      1.2329951186255526,      -0.13962111684056258,   0.015379652102619285,    0.06809705425469954,
      -0.10103906603626955,    0.09373283499811283,    -0.06633036581323595,    0.03716751554114556,
      -0.016197734042670983,   0.005031969948031421,   -0.0007577734187612166,  -0.00019925655839143273,
      0.00015062237183710215,  -2.43995314294228e-05,  -1.1224418638241956e-05, 5.7098666445164875e-06,
      2.9907694305727285e-07,  -8.242398559401036e-07, 6.743208791334303e-08,   1.0697386199403688e-07,
      -1.2370571182593201e-08, -1.0904301800413554e-08};
  return polynomial((x - 4) / (x + 4), series) / (1 + 2 * x) * wide_exp(Wide{-x} * Wide{x});
}

FURROW_INLINE double erf(double x) {
  return fabs(x) <= 0.5 ? central_erf(x) : copysign(1 - tail_erfc(fabs(x)), x);
}

FURROW_INLINE double erfc(double x) {
  if (fabs(x) <= 0.5) return 1 - central_erf(x);
  const double tail = tail_erfc(fabs(x));
  return x < 0 ? 2 - tail : tail;
}

FURROW_INLINE Wide wide_log(Wide x) { return wide_log(x.high) + Wide{x.low / x.high}; }

/// log Γ(x) for 0 < x < 1e300: Stirling's series, after Γ(x) = Γ(x + 1) / x has made x large.
FURROW_CALLED Wide log_gamma(double x) {
  Wide large = {x};
  Wide product = {1};
  while (large.high < 12) {
    product = product * large;
    large = large + Wide{1};
  }
  const Array<double, 8> series = {1.0 / 12,   -1.0 / 360,      1.0 / 1260, -1.0 / 1680,
                                   1.0 / 1188, -691.0 / 360360, 1.0 / 156,  -3617.0 / 122400};
  const double inverse = 1 / large.high;
  const Wide half_log_of_2_pi = {0.9189385332046728, -3.8782941580672414e-17};
  return (large + Wide{-0.5}) * wide_log(large) + -large + half_log_of_2_pi +
         Wide{inverse * polynomial(inverse * inverse, series)} + -wide_log(product);
}

/// log |Γ(x)| for an x below 1e300 that is no pole. Γ(x) Γ(-x) = -π / (x sin πx).
FURROW_CALLED Wide log_size_of_gamma(double x) {
  if (x > 0) return log_gamma(x);
  const double sine = fabs(sincos_quarter_turns(2 * fmod(x, 2)).sin);
  return -(wide_log(sine / pi) + wide_log(-x) + log_gamma(-x));
}

/// Near its zeros the error is 1e-17 for x > 0 and 1e-15 for x < 0, not a few ulps.
FURROW_CALLED double lgamma(double x) {
  if (x <= 0 && ::rint(x) == x) return infinity();
  if (!(x < 1e300)) return x * (log1p(x) - 1);
  return x == 1 || x == 2 ? 0 : log_size_of_gamma(x).high;
}

FURROW_CALLED double gamma(double x) {
  if (x <= 0 && ::rint(x) == x) return not_a_number();
  if (!(x < 200)) return x * infinity();
  return (x < 0 && fmod(::floor(x), 2) != 0 ? -1 : 1) * wide_exp(log_size_of_gamma(x));
}

}  // namespace furrow::python
