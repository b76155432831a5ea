#include <gtest/gtest.h>

#include <boost/math/distributions/normal.hpp>
#include <set>

#include "price/engine/sobol_sampler.hpp"

namespace {

using namespace furrow;
using namespace furrow::jobs::price;

// In Joe and Kuo's table, the second dimension has m = 1, 3, 5, 15 and the third m = 1, 3, 3, 9.
TEST(Sobol, HasThePublishedDirectionNumbers) {
  const auto reversed_m = [tables = host_sobol_tables()](u32 dimension) {
    return std::vector{tables.word(dimension, 1), tables.word(dimension, 2), tables.word(dimension, 4),
                       tables.word(dimension, 8)};
  };
  EXPECT_EQ(reversed_m(0), (std::vector<u32>{1, 2, 4, 8}));
  EXPECT_EQ(reversed_m(1), (std::vector<u32>{1, 3, 5, 15}));
  EXPECT_EQ(reversed_m(2), (std::vector<u32>{1, 3, 6, 9}));
}

TEST(Sobol, FirstCoordinateIsThePointsNumberReversed) {
  for (const u32 point : {0U, 255U, 256U, 0xffffU, 0x10000U, 0xabcdefU, 0x1000000U, 0xfedcba98U})
    EXPECT_EQ(host_sobol_tables().word(0, point), point);
}

TEST(Sobol, EachReplicateStillPutsOnePointInEachBoxWhenScrambled) {
  SobolBridge bridge(9, {1, 1}, host_sobol_tables());
  SobolSampler sampler(9, bridge);
  std::vector<std::set<std::pair<int, int>>> boxes(batch_paths);
  for (u32 point = 0; point < 1024; ++point) {
    sampler.start(point, false);
    const Batch first = sampler.normals(price_factor);
    const Batch second = sampler.normals(model_factor);
    for (int replicate = 0; replicate < batch_paths; ++replicate) {
      boxes[static_cast<std::size_t>(replicate)].emplace(
          32 * cdf(boost::math::normal(), first.items[replicate]),
          32 * cdf(boost::math::normal(), second.items[replicate]));
    }
  }
  for (const auto& own : boxes) EXPECT_EQ(own.size(), 1024);
}

class Bridged : public testing::TestWithParam<u32> {};

TEST_P(Bridged, GivesIndependentStepsEvenPastItsTables) {
  constexpr u32 points = 256;
  constexpr double paths = points * batch_paths;
  const u32 steps = GetParam();
  std::vector<double> squares(steps);
  std::vector<double> products(steps);
  for (u32 point = 0; point < points; ++point) {
    // So few points of one scrambling are not even in every pair of dimensions.
    SobolBridge bridge(point, {steps, 0}, host_sobol_tables());
    SobolSampler sampler(point, bridge);
    sampler.start(point, false);
    Batch last = all_paths(0);
    for (u32 step = 0; step < steps; ++step) {
      const Batch normal = sampler.normals();
      squares[step] += total(normal * normal) / paths;
      products[step] += total(normal * last) / paths;
      last = normal;
    }
  }
  for (u32 step = 0; step < steps; ++step) {
    EXPECT_NEAR(squares[step], 1, 0.06);
    EXPECT_NEAR(products[step], 0, 0.06);
  }
}

INSTANTIATE_TEST_SUITE_P(Steps, Bridged,
                         testing::Values(3, SobolTables::short_stretch, SobolTables::short_stretch + 1,
                                         SobolTables::dimensions + 45, 1031));

template <class Sampler>
void expect_mirror_images(Sampler& sampler) {
  const auto draw = [&](bool mirrored) {
    sampler.start(5, mirrored);
    return std::vector{sampler.normals(), sampler.uniforms() - 0.5, sampler.normals(), sampler.normals()};
  };
  const std::vector<Batch> paths = draw(false);
  const std::vector<Batch> twins = draw(true);
  for (std::size_t step = 0; step < paths.size(); ++step) {
    for (int place = 0; place < batch_paths; ++place) {
      EXPECT_NE(paths[step].items[place], 0);
      ASSERT_EQ(twins[step].items[place], -paths[step].items[place]);
    }
  }
}

TEST(Samplers, GiveATwinTheMirrorImageOfItsPathsNumbers) {
  PseudoSampler pseudo(9);
  expect_mirror_images(pseudo);
  SobolBridge bridge(9, {3, 0}, host_sobol_tables());
  SobolSampler sobol(9, bridge);
  expect_mirror_images(sobol);
}

}  // namespace
