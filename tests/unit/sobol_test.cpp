#include <gtest/gtest.h>

#include <boost/math/distributions/normal.hpp>
#include <set>

#include "price/samplers.hpp"
#include "price/sobol_table.hpp"

namespace {

using namespace furrow;
using namespace furrow::jobs::price;

TEST(InverseNormal, AgreesWithBoost) {
  for (u64 word = 0; word < u64{1} << 32; word += word / 1000 + 1) {
    const double truth = quantile(boost::math::normal(), uniform(static_cast<u32>(word)));
    ASSERT_NEAR(inverse_normal(static_cast<u32>(word)), truth, 1e-9);
    ASSERT_NEAR(inverse_normal(~static_cast<u32>(word)), -truth, 1e-9);
  }
  EXPECT_NEAR(inverse_normal(1U << 31), 0, 1e-9);
}

// In Joe and Kuo's table, the second dimension has m = 1, 3, 5, 15 and the third m = 1, 3, 3, 9.
TEST(Sobol, HasThePublishedDirectionNumbers) {
  const auto reversed_m = [](std::size_t dimension) {
    const u32* table = &sobol_directions()[dimension * 1024];
    return std::vector{table[1], table[2], table[4], table[8]};
  };
  EXPECT_EQ(reversed_m(0), (std::vector<u32>{1, 2, 4, 8}));
  EXPECT_EQ(reversed_m(1), (std::vector<u32>{1, 3, 5, 15}));
  EXPECT_EQ(reversed_m(2), (std::vector<u32>{1, 3, 6, 9}));
}

TEST(Sobol, StillPutsOnePointInEachBoxWhenScrambled) {
  const Lane lane{.key = 9, .replicate = 3, .first = 0, .count = 1024, .steps = 1, .factors = 2};
  std::set<std::pair<int, int>> boxes;
  for (u32 offset = 0; offset < lane.count; offset += batch) {
    SobolSampler sampler({sobol_directions().data()}, lane, offset, false);
    const Batch first = sampler.normals(0, first_factor);
    const Batch second = sampler.normals(0, second_factor);
    for (int path = 0; path < batch; ++path) {
      boxes.emplace(32 * cdf(boost::math::normal(), first[path]),
                    32 * cdf(boost::math::normal(), second[path]));
    }
  }
  EXPECT_EQ(boxes.size(), 1024);
}

TEST(Sobol, BridgesToIndependentStepsEvenPastItsDimensions) {
  constexpr u32 steps = 301;
  const Lane lane{.key = 9, .replicate = 0, .first = 0, .count = 1 << 14, .steps = steps, .factors = 1};
  std::vector<double> squares(steps);
  std::vector<double> products(steps);
  for (u32 offset = 0; offset < lane.count; offset += batch) {
    SobolSampler sampler({sobol_directions().data()}, lane, offset, false);
    Batch last = all_paths(0);
    for (u32 step = 0; step < steps; ++step) {
      const Batch normal = sampler.normals(step, first_factor);
      for (int path = 0; path < batch; ++path) {
        squares[step] += normal[path] * normal[path] / lane.count;
        products[step] += normal[path] * last[path] / lane.count;
      }
      last = normal;
    }
  }
  for (u32 step = 0; step < steps; ++step) {
    EXPECT_NEAR(squares[step], 1, 0.06);
    EXPECT_NEAR(products[step], 0, 0.06);
  }
}

}  // namespace
