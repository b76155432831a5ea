// Functions that a newcomer would write, and that must be right or fail aloud on every device.
#pragma once

#include <algorithm>
#include <array>
#include <furrow/monte_carlo.hpp>

struct Library {
  double cap;
  std::array<double, 4> weights;

  FURROW_INLINE furrow::Array<double, 5> operator()(furrow::Random& random) const {
    const double u = random.uniform();
    const double z = random.normal();
    std::array<double, 4> scaled = weights;
    for (double& weight : scaled) weight *= u;
    return {u > 0.5 ? std::min(u, cap) : 0, std::max(100 * furrow::exp(0.2 * z) - 100, 0.0),
            std::clamp(u, 0.5, cap), scaled[random.word() % scaled.size()], std::max({u, 1 - u, cap})};
  }
};

struct Rare {
  double width;

  FURROW_INLINE furrow::Array<double, 3> operator()(furrow::Random& random) const {
    const double u = random.uniform();
    return {u < width ? 1.0 : 0, u > 1 - width ? 1.0 : 0, u > 0.5 && u < 0.5 + width ? 1.0 : 0};
  }
};

struct Evaluate {
  enum Function : int { exp, exp_ratio, log, sin };

  Function function;
  double x;

  FURROW_INLINE double operator()(furrow::Random& /*random*/) const {
    if (function == exp) return furrow::exp(x);
    if (function == exp_ratio) return furrow::exp(x) / furrow::exp(x + 10);
    return function == log ? furrow::log(x) : furrow::sincos(x).sin;
  }
};

/// Every bit of each function's value counts, at arguments from all over the doubles.
struct AllBits {
  FURROW_INLINE static double folded(double value) {
    const auto bits = furrow::bits_as<furrow::u64>(value);
    return std::isnan(value) ? -1 : static_cast<double>(bits % 1021);
  }

  FURROW_INLINE double operator()(furrow::Random& random) const {
    const furrow::u64 high = random.word();
    const auto any = furrow::bits_as<double>(high << 32 | random.word());
    const double power = 1600 * random.uniform() - 800;
    return folded(furrow::exp(any)) + folded(furrow::exp(power)) + folded(furrow::exp2_product(power, 1.4)) +
           folded(furrow::log(any)) + folded(furrow::sincos(any).cos) + folded(random.normal());
  }
};

struct Pick {
  const double* values;

  FURROW_INLINE double operator()(furrow::Random& random) const { return values[random.word() % 4]; }
};
