#include "furrow/random.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <memory>
#include <random>
#include <vector>

#include "forms/draws.hpp"

#ifdef FURROW_WITH_CUDA
#include <vector_types.h>
#define QUALIFIERS static inline
#include <curand_philox4x32_x.h>
#endif

namespace {

using namespace furrow;

std::vector<u32> list(const RandomWords& words) { return {words[0], words[1], words[2], words[3]}; }

// Known answers from the Random123 library of D. E. Shaw Research.
TEST(Philox, GivesThePublishedVectors) {
  EXPECT_EQ(list(philox(0, 0, 0)), (std::vector<u32>{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}));
  EXPECT_EQ(list(philox(~0ULL, ~0ULL, ~0ULL)),
            (std::vector<u32>{0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}));
  EXPECT_EQ(list(philox(0x299f31d0a4093822, 0x0370734413198a2e, 0x85a308d3243f6a88)),
            (std::vector<u32>{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}));
}

TEST(Philox, AgreesWithCurandBitForBit) {
#ifdef FURROW_WITH_CUDA
  std::mt19937_64 random(3);
  const auto low = [](u64 word) { return static_cast<u32>(word); };
  for (int trial = 0; trial < 10'000; ++trial) {
    const u64 key = random();
    const u64 lane = random();
    const u64 draw = random();
    const uint4 theirs = curand_Philox4x32_10({low(draw), low(draw >> 32), low(lane), low(lane >> 32)},
                                              {low(key), low(key >> 32)});
    ASSERT_EQ(list(philox(key, lane, draw)), (std::vector<u32>{theirs.x, theirs.y, theirs.z, theirs.w}));
  }
#else
  GTEST_SKIP() << "built without CUDA";
#endif
}

// The first output of Vigna's splitmix64.c from the state 1234567.
TEST(Hash, IsAStepOfSplitMix64) { EXPECT_EQ(Hash().add(u64{1234567}).value(), 6457827717110365317U); }

TEST(Hash, TellsWhereOneTextEndsAndTheNextBegins) {
  EXPECT_NE(Hash().add("ab").add("c").value(), Hash().add("a").add("bc").value());
  EXPECT_NE(Hash().add(std::string("a\0", 2)).value(), Hash().add("a").value());
}

TEST(Uniform, NeverReachesZeroOrOne) {
  EXPECT_EQ(uniform(0), 0x1p-33);
  EXPECT_EQ(uniform(~0U), 1 - 0x1p-33);
}

TEST(Random, GivesTheWordsOfItsLaneInOrder) {
  Random random(7, 9);
  for (u64 draw = 0; draw < 3; ++draw) {
    for (const u32 word : list(philox(7, 9, draw))) EXPECT_EQ(random.word(), word);
  }
}

TEST(Random, ACpusLanesGoOnFromAnyWordAsEachStreamDoesAlone) {
  const auto streams = std::make_unique<detail::CpuStreams>();
  streams->key = 0xfedcba9876543210;
  for (const u64 first : {u64{0}, (u64{1} << 32) - 13, u64{0x0123456789abcdef}}) {
    constexpr u32 lanes = 37;
    streams->first_sample = first;
    const auto expect_words = [&](Random& random, u32 lane, u32 from, u32 count) {
      for (u32 word = from; word < from + count; ++word)
        ASSERT_EQ(random.word(), philox(streams->key, first + lane, word / 4)[static_cast<int>(word % 4)]);
    };
    forms::draw_for_lanes(*streams, lanes, true);
    for (u32 lane = 0; lane < lanes; ++lane) {
      Random random = detail::Streams::first(*streams, lane);
      expect_words(random, lane, 0, lane);
      detail::Streams::store(random, *streams, lane, lane);
    }
    forms::draw_for_lanes(*streams, lanes, false);
    for (u32 lane = 0; lane < lanes; ++lane) {
      Random random = detail::Streams::load(*streams, lane);
      expect_words(random, lane, lane, 11);
    }
  }
}

TEST(Random, AStreamThatIsToppedUpBeforeEachStepGivesItsOwnNumbers) {
  Random choices(1, 1);
  Random stepped = detail::Streams::unstarted(5);
  for (u64 sample = 0; sample < 200; ++sample) {
    Random alone(5, sample);
    for (int step = 0; step < 6; ++step) {
      detail::Streams::top_up(stepped, sample, step == 0);
      for (i64 draws = choices.integers(0, 7); draws > 0; --draws) {
        const bool is_normal = choices.integers(0, 3) == 0;
        ASSERT_EQ(is_normal ? stepped.normal() : stepped.uniform(),
                  is_normal ? alone.normal() : alone.uniform());
      }
      detail::Streams::go_on(stepped);
    }
    detail::Streams::start_over(stepped);
  }
}

/// Pearson's statistic for 400,000 draws, in standard deviations from its mean. `cell_of` draws one.
template <class Draw>
double misfit(const std::vector<double>& chances, const Draw& cell_of) {
  constexpr int draws = 400'000;
  std::vector<double> counts(chances.size());
  Random random(11, 0);
  for (int draw = 0; draw < draws; ++draw) ++counts.at(static_cast<std::size_t>(cell_of(random)));
  double sum = 0;
  for (std::size_t cell = 0; cell < chances.size(); ++cell)
    sum += std::pow(counts[cell] - draws * chances[cell], 2) / (draws * chances[cell]);
  const auto freedom = static_cast<double>(chances.size() - 1);
  return (sum - freedom) / std::sqrt(2 * freedom);
}

TEST(Random, PoissonCountsFollowTheirLaw) {
  for (const double mean : {0.3, 4.0, 15.9, 16.0, 70.5, 2e4, 3e6}) {
    // The ends hold the tails.
    const auto low = static_cast<i64>(std::max(0.0, mean - 3 * std::sqrt(mean)));
    const auto high = static_cast<i64>(mean + 3 * std::sqrt(mean)) + 1;
    std::vector<double> chances(static_cast<std::size_t>(high - low + 1));
    for (i64 count = std::max<i64>(0, 4 * low - 3 * high); count < 4 * high - 3 * low + 20; ++count) {
      const auto k = static_cast<long double>(count);
      chances[static_cast<std::size_t>(std::clamp(count, low, high) - low)] += static_cast<double>(
          std::exp(k * std::log(static_cast<long double>(mean)) - mean - std::lgamma(k + 1)));
    }
    EXPECT_LT(
        misfit(chances, [&](Random& random) { return std::clamp(random.poisson(mean), low, high) - low; }), 5)
        << mean;
  }
  EXPECT_EQ(Random(1, 2).poisson(0), 0);
  // At this mean the law is normal, and so its quartiles are known.
  const auto quarter = [](Random& random) {
    const double z = static_cast<double>(random.poisson(1e15) - i64{1'000'000'000'000'000}) / std::sqrt(1e15);
    return (z > -0.6744897501960817 ? 1 : 0) + (z > 0 ? 1 : 0) + (z > 0.6744897501960817 ? 1 : 0);
  };
  EXPECT_LT(misfit(std::vector(4, 0.25), quarter), 5);
}

TEST(Random, IntegersAreEvenWhereARemainderWouldFavourSome) {
  const std::vector thirds(3, 1.0 / 3);
  EXPECT_LT(misfit(std::vector(7, 1.0 / 7), [](Random& random) { return random.integers(-3, 4) + 3; }), 5);
  EXPECT_LT(misfit(thirds, [](Random& random) { return random.integers(0, i64{3} << 30) % 3; }), 5);
  EXPECT_LT(
      misfit(thirds, [](Random& random) { return (random.integers(INT64_MIN, i64{1} << 62) >> 62) + 2; }), 5);
  EXPECT_EQ(Random(1, 2).integers(INT64_MAX - 1, INT64_MAX), INT64_MAX - 1);
}

TEST(Random, ExponentialsFollowTheirLaw) {
  EXPECT_LT(
      misfit(std::vector(50, 0.02), [](Random& random) { return 50 * std::exp(-random.exponential()); }), 5);
}

TEST(Random, AUniformStaysInsideItsWordsStepAndInsideZeroToOne) {
  for (u64 lane = 0; lane < 1000; ++lane) {
    Random words(1, lane);
    Random uniforms(1, lane);
    for (int draw = 0; draw < 9; ++draw) ASSERT_EQ(std::floor(uniforms.uniform() * 0x1p32), words.word());
  }
  EXPECT_EQ(detail::fine_uniform(0, 0), 0x1p-53);
  EXPECT_EQ(detail::fine_uniform(~0U, ~0U), 1 - 0x1p-53);
}

/// Pearson's statistic of `count` points in a square, in standard deviations from its mean.
template <class Point>
double unevenness(u64 count, const Point& point) {
  constexpr int side = 16;
  std::array<std::array<double, side>, side> cells{};
  for (u64 index = 0; index < count; ++index) {
    const auto [x, y] = point(index);
    ++cells.at(static_cast<std::size_t>(x * side)).at(static_cast<std::size_t>(y * side));
  }
  const double expected = static_cast<double>(count) / (side * side);
  double sum = 0;
  for (const auto& row : cells) {
    for (const double cell : row) sum += (cell - expected) * (cell - expected) / expected;
  }
  return (sum - (side * side - 1)) / std::sqrt(2.0 * (side * side - 1));
}

// So an interval narrower than a word's step has its right chance, whatever the other draws are.
TEST(Random, AUniformsFinerBitsAreEvenAndTellNothingOfAnyDraw) {
  constexpr std::size_t draws = 6;
  std::vector<std::array<double, 3 * draws>> parts(20'000);
  for (u64 lane = 0; lane < parts.size(); ++lane) {
    Random random(2, lane);
    for (std::size_t draw = 0; draw < draws; ++draw) {
      const double u = random.uniform();
      parts[lane][3 * draw] = u;
      parts[lane][3 * draw + 1] = std::fmod(u * 0x1p32, 1);
      parts[lane][3 * draw + 2] = std::fmod(u * 0x1p48, 1);
    }
  }
  for (std::size_t one = 0; one < 3 * draws; ++one) {
    for (std::size_t other = 0; other < one; ++other) {
      const auto point = [&](u64 lane) { return std::pair(parts[lane][one], parts[lane][other]); };
      EXPECT_LT(unevenness(parts.size(), point), 5) << one << " " << other;
    }
  }
}

TEST(Random, ItsNormalsRefineThoseOfTheSameWords) {
  int differing = 0;
  for (u64 lane = 0; lane < 1000; ++lane) {
    const RandomWords words = philox(3, lane, 0);
    const NormalPair<double> pair = normal_pair<double>(words[0], words[1]);
    Random random(3, lane);
    const double first = random.normal();
    ASSERT_NEAR(first, pair.radius * pair.first, 1e-8);
    ASSERT_NEAR(random.normal(), pair.radius * pair.second, 1e-8);
    differing += first != pair.radius * pair.first ? 1 : 0;
  }
  EXPECT_GT(differing, 990);
  for (const double u : {0x1p-53, 1 - 0x1p-53})
    EXPECT_NEAR(detail::box_muller(u, 0).radius / std::sqrt(-std::log(u)), 1, 1e-15);
}

template <class Real>
void expect_standard_normals() {
  constexpr int pairs = 2'000'000;
  std::array<double, 4> moments{};
  double products = 0;
  double beyond_three = 0;
  for (u64 draw = 0; draw < pairs; ++draw) {
    const RandomWords words = philox(5, 0, draw);
    const NormalPair<Real> pair = normal_pair<Real>(words[0], words[1]);
    products += pair.radius * pair.first * pair.radius * pair.second;
    for (const double z : {pair.radius * pair.first, pair.radius * pair.second}) {
      moments = {moments[0] + z, moments[1] + z * z, moments[2] + z * z * z, moments[3] + z * z * z * z};
      beyond_three += z > 3 ? 1 : 0;
    }
  }
  const double count = 2.0 * pairs;
  const auto allowance = [&](double variance) { return 4.5 * std::sqrt(variance / count); };
  EXPECT_NEAR(moments[0] / count, 0, allowance(1));
  EXPECT_NEAR(moments[1] / count, 1, allowance(2));
  EXPECT_NEAR(moments[2] / count, 0, allowance(15));
  EXPECT_NEAR(moments[3] / count, 3, allowance(96));
  EXPECT_NEAR(products / pairs, 0, allowance(2));
  const double tail = std::erfc(3 / std::sqrt(2.0)) / 2;
  EXPECT_NEAR(beyond_three / count, tail, allowance(tail));
}

TEST(NormalPair, HasTheMomentsAndTailOfTwoIndependentNormals) {
  expect_standard_normals<double>();
  expect_standard_normals<float>();
}

TEST(NormalPair, StaysFiniteAtTheEndsOfItsBits) {
  for (const u32 high : {0U, ~0U}) {
    for (const u32 low : {0U, 0x3fffffU, ~0U}) {
      const NormalPair<double> wide = normal_pair<double>(high, low);
      const NormalPair<float> narrow = normal_pair<float>(high, low);
      EXPECT_LE(wide.radius * std::max(std::fabs(wide.first), std::fabs(wide.second)), largest_normal);
      EXPECT_LE(narrow.radius, largest_normal);
    }
  }
}

}  // namespace
