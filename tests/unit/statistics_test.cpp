#include "rngtest/statistics.hpp"

#include <gtest/gtest.h>

#include <random>

#include "rngtest/distribution.hpp"

namespace furrow::jobs::rngtest {
namespace {

// Marsaglia and Marsaglia (2004) give these points of the limit to 20 digits.
TEST(AndersonDarling, HasThePublishedCriticalValues) {
  EXPECT_NEAR(anderson_darling_p(1.9329578327, 1'000'000), 0.10, 2e-5);
  EXPECT_NEAR(anderson_darling_p(2.4923671600, 1'000'000), 0.05, 2e-5);
  EXPECT_NEAR(anderson_darling_p(3.8781250216, 1'000'000), 0.01, 2e-5);
}

TEST(AndersonDarling, GivesUniformPValuesAndErrsTowardsPassingInTheTail) {
  std::mt19937_64 engine(1);
  std::uniform_real_distribution<double> uniform;
  constexpr int trials = 200'000;
  for (const std::size_t count : {1U, 3U, 10U}) {
    std::vector<double> p_values;
    for (int trial = 0; trial < trials; ++trial) {
      std::vector<Tails> values(count);
      for (Tails& value : values) value.upper = 1 - (value.lower = uniform(engine));
      p_values.push_back(anderson_darling_p(anderson_darling(values), count));
    }
    for (const double level : {0.9, 0.5, 0.1, 0.01, 1e-3, 1e-4}) {
      const auto below = static_cast<double>(
          std::count_if(p_values.begin(), p_values.end(), [&](double p) { return p < level; }));
      const double slack = 4 * std::sqrt(trials * level) + 0.002 * trials * level;
      EXPECT_LT(below, trials * level + slack) << count << " " << level;
      EXPECT_TRUE(level < 0.01 || below > trials * level - slack) << count << " " << level;
    }
  }
}

// scipy.stats.chisquare([9, 30, 12], [6.12, 35.7, 9.18])
TEST(ChiSquare, MergesCellsUntilEachExpectsFive) {
  const std::vector<u64> counts = {2, 7, 30, 10, 2};
  const std::vector<double> chances = {0.02, 0.1, 0.7, 0.15, 0.03};
  EXPECT_NEAR(chi_square_test(counts, chances).value_or(Tails{}).upper, 0.20891530872938277, 1e-12);
  EXPECT_FALSE(chi_square_test(std::vector<u64>{4, 4}, std::vector<double>{0.5, 0.5}));
}

// Values from IEEE 754's binary16: ties go to even, and below 2^-14 the step stays 2^-24.
TEST(HalfPrecision, RoundsAsTheStandardSays) {
  EXPECT_EQ(nearest_half(0.1), 0x1.998p-4);
  EXPECT_EQ(nearest_half(-1 - 0x1p-11), -1);
  EXPECT_EQ(nearest_half(1 + 3 * 0x1p-11), 1 + 0x1p-9);
  EXPECT_EQ(nearest_half(1.4 * 0x1p-24), 0x1p-24);
}

}  // namespace
}  // namespace furrow::jobs::rngtest
