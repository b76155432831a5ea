#include <gtest/gtest.h>

#include "price/engine/number.hpp"

namespace furrow::jobs::price {
namespace {

constexpr u32 all_three = by_spot | by_spot_twice | by_vol;

/// A function of x and y: its value, its first two derivatives by x, and the first by y.
struct Expected {
  double value;
  double by_x;
  double by_x_twice;
  double by_y;
};

/// Checks function(x, y) on a batch of values of x, which are the spot's, and one of y, which is the vol's.
template <class Function, class Formula>
void expect_derivatives(const Function& function, const Formula& formula) {
  const Batch xs = each([](u32 path) { return 0.3 + path / 16.0; }, path_numbers());
  const double y = 1.7;
  const auto result = widened<Number<all_three>>(function(
      widened<Number<by_spot | by_spot_twice>>(input<by_spot>(xs, all_paths(1))), input<by_vol>(y, 1.0)));
  const Batch plain = function(xs, y);
  for (int place = 0; place < batch_paths; ++place) {
    SCOPED_TRACE(xs.items[place]);
    const auto expect = [&](const Batch& got, double truth) {
      // A batch's inverse is good to 3e-12, and a second derivative has its cube.
      EXPECT_NEAR(got.items[place], truth, 1e-11 * (1 + std::fabs(truth)));
    };
    const Expected expected = formula(xs.items[place], y);
    expect(plain, expected.value);
    expect(result.value, expected.value);
    expect(slope_of(result, By<by_spot>{}), expected.by_x);
    expect(slope_of(result, By<by_spot_twice>{}), expected.by_x_twice);
    expect(slope_of(result, By<by_vol>{}), expected.by_y);
  }
}

TEST(Derivatives, OfAPolynomial) {
  expect_derivatives(
      [](const auto& x, const auto& y) {
        auto sum = fma(x * x, x * y, -x) - 2.0 * y;
        sum += 5.0 - x * x;
        return sum;
      },
      [](double x, double y) {
        return Expected{x * x * x * y - x - 2 * y + 5 - x * x, 3 * x * x * y - 1 - 2 * x, 6 * x * y - 2,
                        x * x * x - 2};
      });
}

TEST(Derivatives, OfAnExponential) {
  expect_derivatives(
      [](const auto& x, const auto& y) { return exp(-(x * x * y)); },
      [](double x, double y) {
        const double value = std::exp(-x * x * y);
        return Expected{value, -2 * x * y * value, (4 * x * x * y * y - 2 * y) * value, -x * x * value};
      });
}

TEST(Derivatives, OfAQuotient) {
  expect_derivatives([](const auto& x, const auto& y) { return x * inverse(x + y) + inverse(y); },
                     [](double x, double y) {
                       return Expected{x / (x + y) + 1 / y, y / std::pow(x + y, 2),
                                       -2 * y / std::pow(x + y, 3), -x / std::pow(x + y, 2) - 1 / (y * y)};
                     });
}

TEST(Derivatives, OfALogarithm) {
  expect_derivatives([](const auto& x, const auto& y) { return logarithm(fma(x, x, y)) + logarithm(y); },
                     [](double x, double y) {
                       const double inner = x * x + y;
                       return Expected{std::log(inner * y), 2 * x / inner, 2 * (y - x * x) / (inner * inner),
                                       1 / inner + 1 / y};
                     });
}

TEST(Derivatives, OfARoot) {
  expect_derivatives([](const auto& x, const auto& y) { return root(fma(x, x, y)) + root(y); },
                     [](double x, double y) {
                       const double length = std::sqrt(x * x + y);
                       return Expected{length + std::sqrt(y), x / length, y / std::pow(length, 3),
                                       0.5 / length + 0.5 / std::sqrt(y)};
                     });
}

TEST(Derivatives, FollowTheBranchThatEachPathTakes) {
  expect_derivatives([](const auto& x, const auto& y) { return max(x * x, y); },
                     [](double x, double y) {
                       return x * x > y ? Expected{x * x, 2 * x, 2, 0} : Expected{y, 0, 0, 1};
                     });
  expect_derivatives([](const auto& x, const auto& y) { return min(x * x, y); },
                     [](double x, double y) {
                       return x * x < y ? Expected{x * x, 2 * x, 2, 0} : Expected{y, 0, 0, 1};
                     });
  expect_derivatives([](const auto& x, const auto& y) { return pick(x > 2.0, x * y, Zero{}); },
                     [](double x, double y) {
                       return x > 2 ? Expected{x * y, y, 0, x} : Expected{};
                     });
}

TEST(Derivatives, ANudgeMovesASlopeAndNoValue) {
  const auto nudged = input<by_vol>(3.0, 2.0) + nudge<by_stretch>([](auto /*by*/) { return 5.0; });
  const auto square = nudged * nudged;
  EXPECT_EQ(square.value, 9);
  EXPECT_EQ(slope_of(square, By<by_vol>{}), 2 * 3 * 2);
  EXPECT_EQ(slope_of(square, By<by_stretch>{}), 2 * 3 * 5);
  static_assert(is_zero<decltype(slope_of(square, By<by_rate>{}))>);
}

}  // namespace
}  // namespace furrow::jobs::price
