// Python's operations, for translated code. translation/primitives.py has the same, under the same names, for
// the interpreter. The translator checks what a function asks of its arguments before it calls it.
#pragma once

#include "furrow/python_math.hpp"

#define FURROW_RARELY(condition) __builtin_expect(condition, 0)

#ifdef __CUDA_ARCH__
#define FURROW_PRAGMA(words) _Pragma(#words)
#define FURROW_UNROLL_ON_GPU(turns) FURROW_PRAGMA(unroll turns)
#else
#define FURROW_UNROLL_ON_GPU(turns)
#endif

namespace furrow::python {

// Integers, which wrap

FURROW_INLINE i64 wrapped(u64 x) { return static_cast<i64>(x); }
FURROW_INLINE u64 raw(i64 x) { return static_cast<u64>(x); }

FURROW_INLINE i64 int_add(i64 a, i64 b) { return wrapped(raw(a) + raw(b)); }
FURROW_INLINE i64 int_subtract(i64 a, i64 b) { return wrapped(raw(a) - raw(b)); }
FURROW_INLINE i64 int_multiply(i64 a, i64 b) { return wrapped(raw(a) * raw(b)); }
FURROW_INLINE i64 int_negate(i64 a) { return wrapped(0 - raw(a)); }
FURROW_INLINE i64 int_abs(i64 a) { return a < 0 ? int_negate(a) : a; }
FURROW_INLINE u64 magnitude(i64 a) { return raw(int_abs(a)); }

/// Whether both fit in 32 bits, where a division costs a fraction. A compiler often knows so from a mask.
FURROW_INLINE bool are_narrow(i64 a, i64 b) { return raw(a | b) >> 32 == 0; }

/// b != 0.
FURROW_INLINE i64 int_floor_divide(i64 a, i64 b) {
  if (are_narrow(a, b)) return static_cast<u32>(a) / static_cast<u32>(b);
  if (b == -1) return int_negate(a);
  return a / b - (a % b != 0 && (a ^ b) < 0 ? 1 : 0);
}

/// b != 0.
FURROW_INLINE i64 int_modulo(i64 a, i64 b) {
  if (are_narrow(a, b)) return static_cast<u32>(a) % static_cast<u32>(b);
  if (b == -1) return 0;
  const i64 rest = a % b;
  return rest != 0 && (rest ^ b) < 0 ? rest + b : rest;
}

/// b > 0, and a constant, so that the compiler multiplies. For a < 0, ~a is -a - 1.
FURROW_INLINE i64 floor_divide_by_constant(i64 a, i64 b) {
  const i64 sign = a >> 63;
  return wrapped(raw(a ^ sign) / raw(b)) ^ sign;
}

FURROW_INLINE i64 modulo_by_constant(i64 a, i64 b) {
  const i64 sign = a >> 63;
  return (wrapped(raw(a ^ sign) % raw(b)) ^ sign) + (b & sign);
}

/// a / b rounded once, for a, b > 0, by long division.
FURROW_CALLED double exact_quotient(u64 a, u64 b) {
  u64 quotient = a / b;
  u64 rest = a % b;
  int twos = 0;
  for (; quotient >> 55 == 0; --twos) {
    rest *= 2;
    quotient = 2 * quotient + (rest >= b ? 1 : 0);
    if (rest >= b) rest -= b;
  }
  return static_cast<double>(quotient | (rest != 0 ? 1 : 0)) * two_to_the(twos);
}

/// b != 0.
FURROW_INLINE double int_divide(i64 a, i64 b) {
  const bool exact = (magnitude(a) | magnitude(b)) >> 53 == 0 || (magnitude(b) & (magnitude(b) - 1)) == 0;
  if (exact || a == 0) return static_cast<double>(a) / static_cast<double>(b);
  return ((a ^ b) < 0 ? -1 : 1) * exact_quotient(magnitude(a), magnitude(b));
}

/// b >= 0.
FURROW_INLINE i64 int_power(i64 a, i64 b) {
  if (b == 2) return int_multiply(a, a);
  i64 power = 1;
  for (; b != 0; b >>= 1, a = int_multiply(a, a)) {
    if (b % 2 != 0) power = int_multiply(power, a);
  }
  return power;
}

/// count >= 0.
FURROW_INLINE i64 shift_left(i64 a, i64 count) { return count < 64 ? wrapped(raw(a) << count) : 0; }
FURROW_INLINE i64 shift_right(i64 a, i64 count) { return a >> (count < 63 ? count : 63); }

FURROW_INLINE i64 gcd(i64 first, i64 second) {
  u64 a = magnitude(first);
  for (u64 b = magnitude(second); b != 0;) {
    const u64 rest = a % b;
    a = b;
    b = rest;
  }
  return wrapped(a);
}

/// a >= 0. Rounding can only make the double's root too large, and by less than 1.
FURROW_INLINE i64 isqrt(i64 a) {
  const auto root = static_cast<u64>(sqrt(static_cast<double>(a)));
  return wrapped(root * root > raw(a) ? root - 1 : root);
}

/// len(range(start, stop, step)) for step != 0, or 2^63 - 1 if it is more.
FURROW_INLINE i64 range_length(i64 start, i64 stop, i64 step) {
  if (step > 0 ? start >= stop : start <= stop) return 0;
  const u64 span = step > 0 ? raw(stop) - raw(start) : raw(start) - raw(stop);
  return wrapped(lesser((span - 1) / magnitude(step) + 1, ~u64{0} >> 1));
}

// Floats

/// b != 0.
FURROW_INLINE double float_modulo(double a, double b) {
  const double rest = fmod(a, b);
  return rest == 0 ? copysign(0, b) : (rest < 0) != (b < 0) ? rest + b : rest;
}

/// b != 0. The steps are CPython's.
FURROW_INLINE double float_floor_divide(double a, double b) {
  const double rest = fmod(a, b);
  const double near = (a - rest) / b - (rest != 0 && (rest < 0) != (b < 0) ? 1 : 0);
  if (near == 0) return copysign(0, a / b);
  const double whole = ::floor(near);
  return near - whole > 0.5 ? whole + 1 : whole;
}

FURROW_INLINE bool fits_int(double x) { return x >= -0x1p63 && x < 0x1p63; }

/// fits_int(x).
FURROW_INLINE i64 truncated(double x) { return static_cast<i64>(x); }
FURROW_INLINE i64 floored(double x) { return truncated(::floor(x)); }
FURROW_INLINE i64 ceiled(double x) { return truncated(::ceil(x)); }
FURROW_INLINE i64 rounded(double x) { return truncated(::rint(x)); }

/// A number with the sign of a - b, or NaN, since Python compares an integer with a float exactly.
FURROW_INLINE double order(i64 a, double b) {
  const auto near = static_cast<double>(a);
  if (near != b) return near - b;
  return fits_int(b) ? static_cast<double>(a - truncated(b)) : -1;
}

/// Whether Python's `math` would raise an exception where a function of x and y gives this result.
FURROW_INLINE bool math_failed(double result, double x, double y) {
  if (isfinite(result)) return false;
  return isnan(result) ? !isnan(x) && !isnan(y) : isfinite(x) && isfinite(y);
}

// Arrays

FURROW_INLINE bool is_outside(i64 index, i64 length) { return raw(index) + raw(length) >= 2 * raw(length); }

/// !is_outside(index, length).
FURROW_INLINE i64 from_start(i64 index, i64 length) { return index < 0 ? index + length : index; }

template <class Local, class Item>
FURROW_INLINE Local filled(const Item& item) {
  Local local;
  for (auto& each : local.items) each = item;
  return local;
}

template <class Local, class Item>
FURROW_INLINE Local copied(const Item* items) {
  Local local;
  for (auto& each : local.items) each = *items++;
  return local;
}

}  // namespace furrow::python
