#include "price/assets/normal_table.hpp"

#include <gtest/gtest.h>

#include <boost/math/distributions/normal.hpp>

namespace {

using furrow::jobs::price::multi::normal_cubics;
using furrow::jobs::price::multi::NormalTable;

TEST(NormalTable, GivesTheNormalOfEachWordsTail) {
  const NormalTable table{normal_cubics().data()};
  for (furrow::u32 word = 0; word < 1U << 31; word += 1 + word / 1000) {
    const double size = -quantile(boost::math::normal(), (word + 0.5) * 0x1p-32);
    ASSERT_NEAR(table(word), size, NormalTable::accuracy) << word;
    ASSERT_EQ(table(word | 1U << 31), -table(word));
  }
}

TEST(NormalTable, HasAVarianceOfOne) {
  const NormalTable table{normal_cubics().data()};
  double excess = 0;
  constexpr furrow::u32 stride = 1U << 13;
  for (furrow::u32 word = stride / 2; word < 1U << 31; word += stride) {
    const double size = quantile(boost::math::normal(), (word + 0.5) * 0x1p-32);
    excess += (table(word) * table(word) - size * size) * stride * 0x1p-31;
  }
  EXPECT_NEAR(excess, 0, 1e-10);
}

}  // namespace
