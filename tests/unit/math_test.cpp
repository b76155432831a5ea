#include "furrow/math.hpp"

#include <gtest/gtest.h>

#include <numbers>
#include <random>

#include "furrow/fixed_sum.hpp"
#include "furrow/math_f32.hpp"
#include "furrow/monte_carlo.hpp"

namespace {

/// The largest error(x) at seeded random points of an interval and at its ends.
template <class Error>
long double worst(double least, double most, const Error& error) {
  std::mt19937_64 random(1);
  std::uniform_real_distribution<double> point(least, most);
  long double largest = std::max(std::fabs(error(least)), std::fabs(error(most)));
  for (int sample = 0; sample < 200'000; ++sample)
    largest = std::max(largest, std::fabs(error(point(random))));
  return largest;
}

constexpr long double pi = std::numbers::pi_v<long double>;

TEST(Math, ExpAgreesWithLibm) {
  for (const double reach : {1e-6, 1.0, 708.0}) {
    EXPECT_LT(worst(-reach, reach, [](double x) { return furrow::exp(x) / expl(x) - 1; }), 2e-15);
  }
  EXPECT_EQ(furrow::exp(0), 1);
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

TEST(Math, LogGivesNoFiniteNumberOutsideItsRange) {
  EXPECT_EQ(furrow::log(0), -HUGE_VAL);
  for (const double x : {-1.0, -1e-300, 1e-320, HUGE_VAL, std::nan("")})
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
                        std::exchange(exponent, exponent + ExactSum::limb_bits));
    ASSERT_EQ(sum, term);
  }
}

}  // namespace
