// Single-precision functions. A GPU uses its own approximations, so results repeat on one kind of device
// only.
#pragma once

#include "furrow/math.hpp"

namespace furrow::f32 {

struct SinCos {
  float sin;
  float cos;
};

/// 2^x for |x| < 126, unchecked: any other x gives a number with no meaning.
FURROW_INLINE float exp2_of_moderate(float x) {
#ifdef __CUDA_ARCH__
  asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
#else
  constexpr float round_to_whole = 0x1.8p23F;
  const float rounded = x + round_to_whole;
  const float power = polynomial(x - (rounded - round_to_whole),
                                 Array<float, 7>{1.0F, 0.693147188F, 0.240226508F, 0.0555035711F,
                                                 0.00961808256F, 0.00133908634F, 0.000154531629F});
  return bits_as<float>(bits_as<u32>(power) + (bits_as<u32>(rounded) << 23));
#endif
}

/// 2^x. It underflows through the subnormals to 0, and overflows to infinity.
FURROW_INLINE float exp2(float x) {
  constexpr float limit = 160;
  const bool moderate = ::fabsf(x) < 126;
  const float clamped = ::fabsf(x) > limit ? ::copysignf(limit, x) : x;
  const float power = exp2_of_moderate(clamped - (moderate ? 0 : ::copysignf(64, x)));
  return power * (moderate ? 1 : x > 0 ? 0x1p64F : x < 0 ? 0x1p-64F : x);
}

/// The base-2 logarithm of a positive, normal x, unchecked: any other x gives a number with no meaning.
FURROW_INLINE float log2_of_moderate(float x) {
#ifdef __CUDA_ARCH__
  asm("lg2.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
#else
  const i32 exponent = (bits_as<i32>(x) - bits_as<i32>(0.707106781F)) >> 23;
  const float r = bits_as<float>(bits_as<i32>(x) - exponent * (1 << 23)) - 1;  // 1 + r is in [√½, √2]
  const float ratio =
      polynomial(r, Array<float, 9>{1.442695F, -0.721347468F, 0.480910753F, -0.360693268F, 0.287903261F,
                                    -0.239169881F, 0.216078226F, -0.205861881F, 0.123109685F});
  return fma(r, ratio, static_cast<float>(exponent));
#endif
}

/// The base-2 logarithm. 0 gives -infinity, and a negative x NaN.
FURROW_INLINE float log2(float x) {
  const bool subnormal = x < 0x1p-126F;
  const float finite = log2_of_moderate(x * (subnormal ? 0x1p32F : 1)) - (subnormal ? 32.0F : 0);
  const float limit = x < 0 ? NAN : x == 0 ? -HUGE_VALF : x;
  return x > 0 && x < HUGE_VALF ? finite : limit;
}

/// A GPU takes a subnormal x for 0.
FURROW_INLINE float sqrt(float x) {
#ifdef __CUDA_ARCH__
  asm("sqrt.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
#else
  return ::sqrtf(x);
#endif
}

/// The sine and cosine of x whole turns for |x| <= 1/2, unchecked: any other x gives numbers with no meaning.
FURROW_INLINE SinCos sincos_within_half_turn(float x) {
#ifdef __CUDA_ARCH__
  const float angle = x * static_cast<float>(2 * pi);
  return {__sinf(angle), __cosf(angle)};
#else
  // Those of half the angle, then the double-angle formulas.
  const float square = x * x;
  const float sin = x * polynomial(square, Array<float, 5>{3.14159264F, -5.16771008F, 2.55007739F,
                                                           -0.598290411F, 0.0776559123F});
  const float cos = polynomial(
      square, Array<float, 6>{1.0F, -4.93480214F, 4.05870915F, -1.33521195F, 0.234937069F, -0.0243959321F});
  return {2 * sin * cos, (cos - sin) * (cos + sin)};
#endif
}

/// The sine and cosine of x whole turns.
FURROW_INLINE SinCos sincos_turns(float x) { return sincos_within_half_turn(x - ::rintf(x)); }

}  // namespace furrow::f32
