// Complex numbers on furrow's own functions. std::complex calls libm, whose last bits differ between
// machines.
#pragma once

#include "furrow/math.hpp"

namespace furrow::jobs::price {

struct Complex {
  double re;
  double im = 0;

  [[nodiscard]] double size() const { return sqrt(re * re + im * im); }

  friend Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
  friend Complex operator-(Complex a, Complex b) { return {a.re - b.re, a.im - b.im}; }
  friend Complex operator*(Complex a, Complex b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
  }
  friend Complex operator*(double a, Complex b) { return {a * b.re, a * b.im}; }
  friend Complex operator/(Complex a, Complex b) {
    return (1 / (b.re * b.re + b.im * b.im)) * (a * Complex{b.re, -b.im});
  }
};

/// For z other than 0.
inline Complex root_of(Complex z) {
  const double larger = sqrt((z.size() + std::fabs(z.re)) / 2);
  const double smaller = z.im / (2 * larger);
  return z.re >= 0 ? Complex{larger, smaller} : Complex{std::fabs(smaller), std::copysign(larger, z.im)};
}

inline double angle_of(Complex z) {
  // Each root halves the angle, until the arc tangent's series is short.
  constexpr int halvings = 4;
  for (int halving = 0; halving < halvings; ++halving) z = root_of(z);
  const double slope = z.im / z.re;
  double sum = 0;
  for (int power = 25; power > 0; power -= 2) sum = 1.0 / power - slope * slope * sum;
  return (1 << halvings) * slope * sum;
}

inline Complex exp_of(Complex z) {
  const double quarters = z.im * (2 / pi);
  const double whole = std::round(quarters);
  const SinCos rest = sincos_quarter_turns(quarters - whole);
  Complex result = clamped::exp(z.re) * Complex{rest.cos, rest.sin};
  for (auto turns = static_cast<i64>(whole) & 3; turns > 0; --turns) result = {-result.im, result.re};
  return result;
}

/// log(1 + z), which keeps its digits for a small z.
inline Complex log_of_one_plus(Complex z) {
  if (z.size() < 1e-4) return z * (Complex{1} - z * (Complex{0.5} - z * (Complex{1.0 / 3} - 0.25 * z)));
  const Complex sum = Complex{1} + z;
  return {log_of_moderate(sum.size()), angle_of(sum)};
}

}  // namespace furrow::jobs::price
