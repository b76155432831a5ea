// The functions that every simulated step calls, with no more digits than its 32 random bits can use. Like
// furrow/math.hpp they give the same bits everywhere. The polynomials are minimax fits.
#pragma once

#include "furrow/random.hpp"

namespace furrow::jobs::price::quick {

/// Bounds the relative error that these leave in a mean.
inline constexpr double accuracy = 1e-10;

struct Coefficients {
  Array<double, 4> exp2 = {0.6931471805351098, 0.2402265069539441, 0.05550451557269298, 0.009618187370081799};
  Array<double, 4> log = {-0.5000000475490705, 0.3333131466093179, -0.24870811067341175, 0.1747770517766864};
  Array<double, 5> sin = {1.5707963267576153, -0.6459640945212967, 0.07969255932330263, -0.004681141463010335,
                          0.00015798447358661427};
  Array<double, 4> cos = {-1.2337005433533415, 0.25366924402688384, -0.02086028848877209,
                          0.000904021632211531};
  Array<double, 14> central_normal = {
      2.3386207101061958,      0.3396349581237074,      -0.008532900006203588,  -0.0010475095416673172,
      0.0002640834192363364,   -1.9634935983595065e-05, -1.931885898084156e-06, 5.998436396620929e-07,
      -4.089001917649221e-08,  -6.043330673233223e-09,  1.4598021576881106e-09, -4.714345464395353e-11,
      -1.7576455374168007e-11, 1.7294195967078402e-12};
  Array<double, 13> outer_normal = {4.717089138202273,       1.4246346435393062,     0.004634188180456184,
                                    -0.002917926873872664,   0.00154641144780926,    -0.0009603390835355958,
                                    0.0006088426280221225,   -0.0003217434973120336, 0.00011245634708716959,
                                    -2.8343068438329104e-06, -2.192028541533709e-05, 1.027670073577907e-05,
                                    -1.4260855261645618e-06};
  Array<double, 16> normal_tail = {
      0.18882128260355444,   0.303948320979617,    0.3871374009582406,      0.3730437173662667,
      0.2415862797412447,    0.060321419139000326, -0.05567438421109572,    -0.052183594283318424,
      0.008521987843627343,  0.02954204081269296,  -0.00037191174112649605, -0.017677573988521544,
      7.273294613696635e-05, 0.010610355559037998, -0.000353913230355829,   -0.0043617133051157};
};

inline constexpr Coefficients host_coefficients;
#ifdef __CUDACC__
static __constant__ Coefficients device_coefficients;
#endif

FURROW_INLINE const Coefficients& coefficients() {
#ifdef __CUDA_ARCH__
  return device_coefficients;
#else
  return host_coefficients;
#endif
}

/// `first ? a : b`. Given that, GCC moves the work for a and b into branches, and then does not vectorise.
FURROW_INLINE double either(bool first, double a, double b) {
  if constexpr (on_gpu) return first ? a : b;
  const u64 mask = first ? ~u64{0} : 0;
  return bits_as<double>((bits_as<u64>(a) & mask) | (bits_as<u64>(b) & ~mask));
}

/// 2^(k/32 + rest), to 1e-13.
FURROW_INLINE double exp2_in_32nds(u64 k, double rest) {
  const double whole = detail::power_of_two_in_32nds(k);
  return fma(whole * rest, polynomial(rest, coefficients().exp2), whole);
}

/// 2^(a b) for |a b| <= 1022, unchecked.
FURROW_INLINE double exp2_product(double a, double b) {
  const detail::ReducedPower power = detail::reduced_product(a, b);
  return exp2_in_32nds(bits_as<u64>(power.rounded), power.rest);
}

/// e^x for -4e7 < x < 709, unchecked, and about 1e-301 where that is more.
FURROW_INLINE double exp(double x) {
  constexpr int least_power = -1000;
  const detail::ReducedPower power = detail::reduced_product(x, log2_e);
#ifdef __CUDA_ARCH__
  return exp2_in_32nds(static_cast<u64>(max(__double2loint(power.rounded), 32 * least_power)), power.rest);
#else
  return exp2_in_32nds(bits_as<u64>(greater(power.rounded, detail::round_to_32nds + least_power)),
                       power.rest);
#endif
}

/// offset - log(u), to 5e-11, and positive where that is.
FURROW_INLINE double minus_log(double u, double offset = -0.0) {
  return detail::signed_log(u, -1, offset, coefficients().log);
}

/// 1 / x for 1e-300 < x < 1e300, to 3e-12. A double's bits are nearly linear in its logarithm, which gives a
/// start within 6%, and each step cubes the error.
FURROW_INLINE double inverse(double x) {
  const auto step = [x](double guess) FURROW_INLINE_LAMBDA {
    const double error = fma(-x, guess, 1.0);
    return fma(guess, fma(error, error, error), guess);
  };
  return step(step(bits_as<double>((0x7fde6238 - (bits_as<u64>(x) >> 32)) << 32)));
}

/// As furrow::normal_pair, but given that the two normals' squares add up to more than twice `least_energy`.
/// That has the chance e^-least_energy.
FURROW_INLINE NormalPair<double> normal_pair(u32 high, u32 low, double least_energy = -0.0) {
  const double x = detail::box_muller_angle(low);
  const double square = x * x;
  const double sin_over_x = polynomial(square, coefficients().sin);
  const double cos = fma(polynomial(square, coefficients().cos), square, 1.0);
  return detail::with_signs(sqrt_of_moderate(minus_log(detail::box_muller_uniform(high, low), least_energy)),
                            fma(x, sin_over_x, cos), fma(-x, sin_over_x, cos), low);
}

FURROW_INLINE NormalPair<float> normal_pair(u32 high, u32 low, float least_energy) {
  NormalPair<float> pair = furrow::normal_pair<float>(high, low);
  const float u = fma(static_cast<float>(high), 0x1p-32F, 0x1p-33F);
  pair.radius =
      f32::sqrt(fma(::fabsf(f32::log2_of_moderate(u)), static_cast<float>(2 * ln_2), 2 * least_energy));
  return pair;
}

/// The normal whose distribution function is uniform(word), to 6e-10. Over 2u - 1 it is a smooth function of
/// the depth, and in the outer thousandth of its root (as in Giles, 2010).
struct InverseNormal {
  static constexpr double central_depth = 6.25;

  double x;
  double centred_depth;

  FURROW_INLINE explicit InverseNormal(u32 word)
      : x(fma(static_cast<double>(static_cast<std::int32_t>(word ^ 1U << 31)), 0x1p-31, 0x1p-32)),
        centred_depth(minus_log(fma(-x, x, 1.0), -central_depth / 2)) {}

  [[nodiscard]] FURROW_INLINE bool is_central() const { return centred_depth < central_depth / 2; }
  [[nodiscard]] FURROW_INLINE double central() const {
    return x * polynomial(centred_depth, coefficients().central_normal);
  }
  [[nodiscard]] FURROW_INLINE double outer() const {
    return x * polynomial(sqrt_of_moderate(::fabs(centred_depth + central_depth / 2)) - 3.5,
                          coefficients().outer_normal);
  }
};

FURROW_INLINE double inverse_normal(u32 word) {
  const InverseNormal normal(word);
  const double central = normal.central();
  if (on_gpu && normal.is_central()) return central;
  return either(normal.is_central(), central, normal.outer());
}

/// The chance of a normal above `size`, which is not negative, times e^(size² / 2). To a relative 3e-12.
FURROW_INLINE double scaled_normal_tail(double size) {
  const double t = 1 / fma(size, 0.25, 1.0);
  return t * polynomial(t - 0.5, coefficients().normal_tail);
}

}  // namespace furrow::jobs::price::quick
