#include "price/quick_math.hpp"

#include <gtest/gtest.h>

#include <boost/math/distributions/normal.hpp>

#include "unit/worst_error.hpp"

namespace {

namespace quick = furrow::jobs::price::quick;
using furrow::u32;
using furrow::u64;

TEST(QuickMath, ExpAgreesWithLibm) {
  for (const double reach : {1e-6, 1.0, 690.0})
    EXPECT_LT(worst(-reach, reach, [](double x) { return quick::exp(x) / expl(x) - 1; }), 1e-13);
  EXPECT_LT(worst(690, 708.99, [](double x) { return quick::exp(x) / expl(x) - 1; }), 1e-13);
  EXPECT_EQ(quick::exp(0), 1);
}

TEST(QuickMath, ExpStaysTinyAndPositiveFarBelowADoublesRange) {
  for (const double x : {-694.0, -745.0, -1e4, -3.9e7}) EXPECT_NEAR(quick::exp(x), 1e-301, 2e-302) << x;
}

TEST(QuickMath, Exp2OfAProductAgreesWithLibm) {
  const auto error = [](double x) { return quick::exp2_product(x, 1.3) / exp2l(x * (1.3 + 0.0L)) - 1; };
  EXPECT_LT(worst(-786, 786, error), 1e-13);
}

TEST(QuickMath, MinusLogAgreesWithLibm) {
  for (const double offset : {0.0, -3.125, 600.0}) {
    const auto error = [&](double u) { return quick::minus_log(u, offset) - (offset - logl(u)); };
    EXPECT_LT(worst(0.25, 1, error), 5e-11);
    EXPECT_LT(worst(-41, 0, [&](double power) { return error(std::exp2(power)); }), 5e-11);
  }
}

TEST(QuickMath, MinusLogIsPositiveRightUpToOne) {
  for (int bits = 1; bits <= 53; ++bits) EXPECT_GT(quick::minus_log(1 - std::ldexp(1, -bits)), 0) << bits;
}

TEST(QuickMath, ANormalPairIsTheBoxMullerTransformOfItsBits) {
  std::mt19937_64 random(1);
  for (int sample = 0; sample < 100'000; ++sample) {
    const u64 bits = random() >> sample % 40;
    const auto high = static_cast<u32>(bits >> 32);
    const auto low = static_cast<u32>(bits);
    const double least_energy = sample % 3 * 50;
    const double energy = least_energy - std::log(std::ldexp(static_cast<double>(bits >> 24) + 0.5, -40));
    const double angle = (furrow::detail::box_muller_angle(low) + 0.5) * std::numbers::pi / 2;

    const auto pair = quick::normal_pair(high, low, least_energy);
    ASSERT_NEAR(pair.radius * pair.radius, energy, 5e-11);
    ASSERT_NEAR(pair.first, ((low >> 23 & 1) != 0 ? -1 : 1) * std::numbers::sqrt2 * std::sin(angle), 2e-10);
    ASSERT_NEAR(pair.second, ((low >> 22 & 1) != 0 ? -1 : 1) * std::numbers::sqrt2 * std::cos(angle), 2e-10);

    const float radius = quick::normal_pair(high, low, static_cast<float>(least_energy)).radius;
    ASSERT_NEAR(radius * radius / 2, least_energy - std::log(std::ldexp(high + 0.5, -32)),
                1e-6 * (1 + energy));
  }
}

TEST(QuickMath, TheInverseNormalAgreesWithBoost) {
  for (u64 word = 0; word < u64{1} << 32; word += word / 1000 + 1) {
    const double truth = quantile(boost::math::normal(), std::ldexp(static_cast<double>(word) + 0.5, -32));
    ASSERT_NEAR(quick::inverse_normal(static_cast<u32>(word)), truth, 6e-10);
    ASSERT_NEAR(quick::inverse_normal(~static_cast<u32>(word)), -truth, 6e-10);
  }
}

TEST(QuickMath, TheScaledNormalTailAgreesWithLibm) {
  const auto error = [](long double size) {
    return quick::scaled_normal_tail(static_cast<double>(size)) /
               (erfcl(size / sqrtl(2)) / 2 * expl(size * size / 2)) -
           1;
  };
  for (const double reach : {1.0, 8.0, 140.0}) EXPECT_LT(worst(0, reach, error), 3e-12);
  // Far out, it is the density's factor over the size.
  EXPECT_NEAR(quick::scaled_normal_tail(1e9) * 1e9 * std::sqrt(2 * std::numbers::pi), 1, 3e-12);
}

}  // namespace
