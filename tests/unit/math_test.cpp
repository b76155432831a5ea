#include "furrow/math.hpp"

#include <gtest/gtest.h>

#include <cfloat>
#include <numbers>
#include <random>

#include "furrow/fixed_sum.hpp"
#include "furrow/kernels/tallies.hpp"
#include "furrow/math_f32.hpp"
#include "furrow/random.hpp"
#include "unit/worst_error.hpp"

namespace {

constexpr long double pi = std::numbers::pi_v<long double>;

TEST(Math, ExpAgreesWithLibm) {
  for (const double reach : {1e-6, 1.0, 708.0}) {
    EXPECT_LT(worst(-reach, reach, [](double x) { return furrow::exp(x) / expl(x) - 1; }), 2e-15);
  }
  EXPECT_EQ(furrow::exp(0), 1);
}

/// The relative error, but for the half step that rounding to a subnormal may add.
long double error_beyond_rounding(double value, long double truth) {
  return std::max(0.0L, std::fabs(value - truth) - 0x1p-1075L) / truth;
}

TEST(Math, ExpUnderflowsAndOverflowsAsLibmDoes) {
  const auto error = [](double x) { return error_beyond_rounding(furrow::exp(x), expl(x)); };
  EXPECT_LT(worst(-760, -700, error), 2e-15);
  EXPECT_LT(worst(700, 709.782712893384, error), 2e-15);
  for (const double x : {709.7827128933841, 800.0, 1e18, HUGE_VAL, -745.1332191019411, -745.1332191019412,
                         -800.0, -1e300, -HUGE_VAL}) {
    EXPECT_EQ(furrow::exp(x), std::exp(x)) << x;
  }
  EXPECT_TRUE(std::isnan(furrow::exp(NAN)));
}

TEST(Math, TheClampedExpIsExpUpTo708AndFlatBeyond) {
  const auto gap = [](double x) {
    return furrow::clamped::exp(x) - furrow::exp(std::clamp(x, -708.0, 708.0));
  };
  EXPECT_EQ(worst(-1000, 1000, gap), 0);
}

TEST(Math, Exp2OfAProductUnderflowsAndOverflowsAsLibmDoes) {
  const auto error = [](double x) {
    return error_beyond_rounding(furrow::exp2_product(x, 1.25), exp2l(x * 1.25L));
  };
  EXPECT_LT(worst(-900, -800, error), 2e-15);
  EXPECT_LT(worst(800, 819.19, error), 2e-15);
  for (const double x : {512.0, 1e5, 1e308, HUGE_VAL, -537.0, -1e5, -HUGE_VAL})
    EXPECT_EQ(furrow::exp2_product(x, 2), std::exp2(x * 2)) << x;
  EXPECT_TRUE(std::isnan(furrow::exp2_product(HUGE_VAL, 0)));
}

TEST(Math, Exp2OfAProductAgreesWithLibm) {
  EXPECT_LT(worst(-700, 700, [](double x) { return furrow::exp2_product(x, 1.25) / exp2l(x * 1.25L) - 1; }),
            2e-15);
}

TEST(Math, LogAgreesWithLibm) {
  const auto error = [](double x) { return (furrow::log(x) - logl(x)) / std::max(1.0L, std::fabs(logl(x))); };
  EXPECT_LT(worst(0.25, 4, error), 4e-16);
  EXPECT_LT(worst(-706, 706, [&](double power) { return error(std::exp(power)); }), 4e-16);
  EXPECT_EQ(furrow::log(1), 0);
}

TEST(Math, LogAgreesWithLibmFromTheLeastDoubleToTheLargest) {
  const auto error = [](double x) { return furrow::log(x) / logl(x) - 1; };
  EXPECT_LT(worst(-1074, -1015, [&](double power) { return error(std::exp2(power)); }), 4e-16);
  EXPECT_LT(worst(1015, 1023.999, [&](double power) { return error(std::exp2(power)); }), 4e-16);
  EXPECT_LT(std::fabs(error(DBL_MAX)), 4e-16);
  for (const double x : {0.0, -0.0, HUGE_VAL}) EXPECT_EQ(furrow::log(x), std::log(x));
  for (const double x : {-1.0, -1e-320, -DBL_MAX, -HUGE_VAL, std::nan(""), -std::nan("")})
    EXPECT_TRUE(std::isnan(furrow::log(x))) << x;
}

TEST(Math, LogKeepsItsDigitsJustBelowOne) {
  EXPECT_LT(worst(0x1p-41, 1e-3, [](double gap) { return furrow::log(1 - gap) / logl(1 - gap) - 1; }), 1e-15);
}

TEST(Math, SineAndCosineAgreeWithLibm) {
  EXPECT_LT(worst(-0.5, 0.5, [](double x) { return furrow::sincos_quarter_turns(x).sin - sinl(x * pi / 2); }),
            4e-16);
  EXPECT_LT(worst(-0.5, 0.5, [](double x) { return furrow::sincos_quarter_turns(x).cos - cosl(x * pi / 2); }),
            4e-16);
}

TEST(Math, SineAndCosineOfRadiansAgreeWithLibm) {
  for (const double reach : {1e-3, 7.0, 1e12}) {
    EXPECT_LT(worst(-reach, reach, [](double x) { return furrow::sincos(x).sin - sinl(x); }), 6e-16);
    EXPECT_LT(worst(-reach, reach, [](double x) { return furrow::sincos(x).cos - cosl(x); }), 6e-16);
  }
}

TEST(Math, QuarterTurnsGoRoundTheCircle) {
  const auto error = [](double x) {
    const long double angle = fmodl(x, 4) * pi / 2;
    const furrow::SinCos both = furrow::sincos_quarter_turns(x);
    return std::max(std::fabs(both.sin - sinl(angle)), std::fabs(both.cos - cosl(angle)));
  };
  for (const double reach : {9.0, 1e15}) EXPECT_LT(worst(-reach, reach, error), 4e-16);
}

TEST(Math, AnAngleTooLargeToReduceGivesNaN) {
  for (const double x : {1.1e15, -1e22, DBL_MAX, HUGE_VAL, std::nan("")}) {
    for (const furrow::SinCos both :
         {furrow::sincos(x), furrow::sincos(x / 1e3), furrow::sincos_quarter_turns(x)})
      EXPECT_TRUE(std::isnan(both.sin) && std::isnan(both.cos)) << x;
  }
}

TEST(Math, SinglePrecisionHoldsOverAllFloats) {
  namespace f32 = furrow::f32;
  std::mt19937 random(4);
  std::vector<float> points = {0.0F,    -0.0F, HUGE_VALF, -HUGE_VALF, NAN,  126,
                               127.99F, 128,   -126,      -140,       -149, -151};
  for (int point = 0; point < 100'000; ++point)
    points.push_back(furrow::bits_as<float>(static_cast<furrow::u32>(random())));
  const auto agree = [](float ours, double truth, double floor) {
    return ours == static_cast<float>(truth) || (std::isnan(ours) && std::isnan(truth)) ||
           std::fabs(ours - truth) <= 3e-7 * std::min<double>(std::fabs(truth), FLT_MAX) + floor;
  };
  for (const float x : points) {
    ASSERT_TRUE(agree(f32::exp2(x), std::exp2(double{x}), 0x1p-149)) << x;
    ASSERT_TRUE(agree(f32::log2(x), std::log2(double{x}), 2e-7)) << x;
    ASSERT_TRUE(agree(f32::sincos_turns(x).sin, std::sin(2 * std::numbers::pi * std::fmod(x, 1)), 6e-7)) << x;
  }
}

TEST(Math, SinglePrecisionAgreesWithLibm) {
  namespace f32 = furrow::f32;
  const auto of_float = [](auto error) { return [error](double x) { return error(static_cast<float>(x)); }; };
  EXPECT_LT(worst(-125, 125, of_float([](float x) { return f32::exp2(x) / exp2l(x) - 1; })), 2e-7);
  EXPECT_LT(worst(0.25, 1, of_float([](float x) { return f32::log2(x) - log2l(x); })), 2e-7);
  EXPECT_LT(worst(-0.5, 0.5, of_float([](float x) { return f32::sincos_turns(x).sin - sinl(2 * pi * x); })),
            6e-7);
  EXPECT_LT(worst(-0.5, 0.5, of_float([](float x) { return f32::sincos_turns(x).cos - cosl(2 * pi * x); })),
            6e-7);
}

using Limbs = std::array<furrow::u64, furrow::FixedSum::words>;

TEST(FixedSum, DoesNotDependOnTheOrder) {
  std::mt19937_64 random(2);
  std::vector<double> terms(1000);
  for (double& term : terms)
    term = std::ldexp(std::normal_distribution<double>()(random), -static_cast<int>(random() % 90));
  const furrow::FixedSum sum(10);
  Limbs forward{};
  Limbs shuffled{};
  for (const double term : terms) sum.add(term, forward.data());
  std::shuffle(terms.begin(), terms.end(), random);
  for (const double term : terms) sum.add(term, shuffled.data());
  EXPECT_EQ(forward, shuffled);
  EXPECT_NEAR(sum.value(forward.data()),
              static_cast<double>(std::accumulate(terms.begin(), terms.end(), 0.0L)), 1e-15);
}

TEST(FixedSum, KeepsASmallTermBesideLargeOnesThatCancel) {
  const furrow::FixedSum sum(1e15);
  Limbs limbs{};
  for (const double term : {1e15, 1.25e-20, -1e15}) sum.add(term, limbs.data());
  EXPECT_EQ(sum.value(limbs.data()), 1.25e-20);
}

TEST(ExactSum, HoldsAnyDoubleExactly) {
  using furrow::detail::ExactSum;
  std::mt19937_64 random(3);
  for (int trial = 0; trial < 20'000; ++trial) {
    const auto term = furrow::bits_as<double>(random() >> (trial % 2 == 0 ? 0 : 12));
    if (!std::isfinite(term)) continue;
    std::array<furrow::u64, ExactSum::words> limbs{};
    ExactSum::add(term, {limbs.data()});
    long double sum = 0;
    int exponent = ExactSum::lowest_exponent;
    for (const furrow::u64 limb : limbs)
      sum += std::ldexp(static_cast<long double>(static_cast<furrow::i64>(limb)),
                        std::exchange(exponent, exponent + furrow::detail::limb_bits));
    ASSERT_EQ(sum, term);
  }
}

}  // namespace
