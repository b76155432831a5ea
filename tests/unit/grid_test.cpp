// The explicit grid, beside the reference books, QuantLib's QdFp engine, formulas and integrals.
#include <gtest/gtest.h>

#include <random>

#include "price/grid/solver.hpp"
#include "solving.hpp"

namespace furrow::jobs::price::grid_test {

constexpr bool call = true;
constexpr bool put = false;
constexpr std::uint16_t american = Terms::american;
constexpr double day = 1.0 / 365;

struct Option {
  bool is_call;
  std::uint16_t exercises;
  double spot;
  double strike;
  double maturity;
  double rate;
  double dividend;
  double vol;
  std::vector<Point> cash{};

  [[nodiscard]] Contract contract() const {
    Contract made{{is_call, exercises, 0, spot, strike, maturity, rate, dividend, vol}};
    if (cash.empty()) return made;
    Setting setting = *setting_of(made);
    setting.assets[0].cash = cash;
    give_setting(made, setting);
    return made;
  }

  template <class Value>
  [[nodiscard]] Option with(Value Option::*term, std::type_identity_t<Value> value) const {
    Option other = *this;
    other.*term = value;
    return other;
  }
};

Solved solved(const Contract& contract, bool greeks = false, std::optional<double> target = {},
              const Pass& pass = {}) {
  Method method;
  method.greeks = greeks;
  method.target_error = target;
  return solve(make_grid_solver, method, contract, pass);
}

Measured price_of(const Option& option) { return solved(option.contract()).estimate.price; }

testing::AssertionResult covers(const Measured& found, double expected, double tolerance = 1e-9) {
  if (std::fabs(found.value - expected) <= 4.5 * found.std_error + tolerance)
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << found.value << " ± " << found.std_error << " is "
                                     << found.value - expected << " off";
}

void expect_price(const Option& option, double expected, double tolerance = 1e-9) {
  const Estimate found = solved(option.contract()).estimate;
  EXPECT_TRUE(covers(found.price, expected, tolerance));
  EXPECT_NEAR(found.price.value, expected, 1e-5 * option.spot + tolerance);
  EXPECT_LE(found.price.std_error, 1e-5 * option.spot) << expected;
  EXPECT_FALSE(found.misses_target) << expected;
}

double formula(const Option& option) {
  const double sign = option.is_call ? 1 : -1;
  const double asset = option.spot * std::exp(-option.dividend * option.maturity);
  const double cash = option.strike * std::exp(-option.rate * option.maturity);
  const double deviation = option.vol * std::sqrt(option.maturity);
  if (asset <= 0 || deviation == 0) return std::max(sign * (std::max(asset, 0.0) - cash), 0.0);
  const double lead = std::log(asset / cash) / deviation;
  const auto chance = [&](double z) { return std::erfc(-sign * z / std::sqrt(2.0)) / 2; };
  return sign * (asset * chance(lead + deviation / 2) - cash * chance(lead - deviation / 2));
}

/// Haug, Haug and Lewis's, for one dividend: a European, or an American call with no yield and a positive
/// rate.
double integral(const Option& option) {
  constexpr int points = 8000;
  constexpr double reach = 8;
  const auto [time, amount] = option.cash.front();
  Option after = option.with(&Option::maturity, option.maturity - time);
  double sum = 0;
  for (int point = 0; point < points; ++point) {
    const double z = reach * ((2.0 * point + 1) / points - 1);
    const double price =
        option.spot * std::exp((option.rate - option.dividend - option.vol * option.vol / 2) * time +
                               option.vol * std::sqrt(time) * z);
    after.spot = price - amount;
    sum += std::max(formula(after), option.exercises == american ? price - option.strike : 0) *
           std::exp(-z * z / 2);
  }
  return std::exp(-option.rate * time) * sum * 2 * reach / points / std::sqrt(2 * pi);
}

class Draws {
 public:
  double between(double low, double high) {
    return low + (high - low) * static_cast<double>(random_() >> 11) * 0x1p-53;
  }
  double of_scale(double low, double high) { return std::exp(between(std::log(low), std::log(high))); }
  bool chance(double share) { return between(0, 1) < share; }

  Option option() {
    Option drawn{chance(0.5),
                 american,
                 100,
                 0,
                 of_scale(day, 5),
                 chance(0.2) ? 0 : between(-0.02, 0.1),
                 chance(0.5) ? 0 : between(-0.02, 0.08),
                 of_scale(0.05, 0.8)};
    drawn.strike = 100 * std::exp(between(-1.5, 1.5) * drawn.vol * std::sqrt(drawn.maturity));
    return drawn;
  }

 private:
  std::mt19937_64 random_{13};  // NOLINT(cert-msc32-c,cert-msc51-cpp)
};

TEST(ExplicitGrid, PricesTheReferenceAmericans) {
  expect_price({put, american, 36, 40, 1, 0.06, 0, 0.2}, 4.486674, 1e-5);
  expect_price({call, american, 110, 100, 0.5, 0.03, 0.07, 0.3}, 13.515501, 1e-5);
  expect_price({put, american, 84, 100, 1, 0.06, 0, 0.2}, 16.063850, 1e-5);
  expect_price({put, american, 150, 100, 0.5, 0.05, 0, 0.25}, 0.052920, 1e-5);
  expect_price({call, american, 110, 100, 3, -0.02, 0, 0.15}, 14.098051, 1e-5);
  expect_price({call, american, 100, 100, 25, 0.04, 0.04, 0.25}, 28.864592, 1e-5);
}

TEST(ExplicitGrid, FindsBothBoundariesUnderANegativeRate) {
  expect_price({put, american, 90, 100, 5, -0.01, -0.04, 0.1}, 10.515291, 5e-5);
}

TEST(ExplicitGrid, PricesTheReferenceBermudans) {
  expect_price({put, 50, 36, 40, 1, 0.06, 0, 0.2}, 4.477810, 1e-5);
  expect_price({put, 100, 44, 40, 2, 0.06, 0, 0.4}, 5.641236, 1e-5);
  expect_price({call, 12, 100, 95, 3, 0.03, 0.07, 0.3}, 16.653746, 2e-5);
  expect_price({put, 4, 50, 100, 1, 0.08, 0, 0.2}, 48.019867, 1e-5);
}

TEST(ExplicitGrid, LosesToAnAmericanInProportionToTheTimeBetweenDates) {
  // The reference books have 4.486674 for the American, and 4.477810 for 50 dates.
  expect_price({put, Terms::most_exercises, 36, 40, 1, 0.06, 0, 0.2}, 4.486674 - 0.008864 / 200, 2e-5);
}

TEST(ExplicitGrid, PricesTheReferenceDividends) {
  std::vector<Point> quarterly;
  quarterly.reserve(8);
  for (int quarter = 0; quarter < 8; ++quarter) quarterly.push_back({0.1 + 0.25 * quarter, 1});
  expect_price({put, american, 100, 100, 1, 0.06, 0, 0.3, {{0.5, 7}}}, 12.902679, 2e-5);
  expect_price({call, american, 100, 100, 1, 0.06, 0, 0.3, {{0.99726, 7}}}, 14.693588, 1e-5);
  expect_price({call, american, 100, 70, 1, 0.06, 0, 0.2, {{0.00274, 7}}}, 30.011507, 1e-5);
  expect_price({call, american, 100, 90, 2, 0.03, 0, 0.2, quarterly}, 14.980892, 5e-5);
  expect_price({put, american, 100, 110, 2, 0.05, 0, 0.25, quarterly}, 18.553670, 5e-5);
  expect_price({put, 0, 20, 20, 2, 0.03, 0, 0.7, {{1, 6}}}, 9.948611, 1e-5);
}

Contract on_curves() {
  Contract contract = Option{put, american, 100, 105, 3, 0, 0, 0}.contract();
  give_setting(contract,
               {.rate = {{{0.25, 0.02}, {0.5, 0.028}, {1, 0.038}, {2, 0.048}, {5, 0.052}}},
                .assets = {{.spot = 100,
                            .dividend = {{{0.5, 0.03}, {1, 0.02}, {5, 0.015}}},
                            .vol = {{{0.25, 0.35}, {0.5, 0.3}, {1, 0.25}, {2, 0.22}, {5, 0.21}}}}}});
  return contract;
}

TEST(ExplicitGrid, FollowsCurves) {
  EXPECT_TRUE(covers(solved(on_curves()).estimate.price, 14.372762, 5e-5));
}

TEST(ExplicitGrid, GivesAQuantoItsDriftAndItsRate) {
  // It drifts at 0.08 - 0.04 - 0.04 × 0.25, as does a reference row at the same rate.
  Contract contract = Option{put, american, 100, 100, 1, 0.05, 0.04, 0.25}.contract();
  Setting setting = *setting_of(contract);
  setting.is_quanto = true;
  setting.fx_fixed = 3;
  setting.assets[0].foreign_rate = 0.08;
  setting.assets[0].fx_covariance = 0.04;
  give_setting(contract, setting);
  EXPECT_TRUE(covers(solved(contract).estimate.price, 3 * 8.565229, 3e-5));
}

TEST(ExplicitGrid, NearsThePerpetualPut) {
  const double power = 2 * 0.1 / (0.1 * 0.1);
  const double boundary = 100 * power / (1 + power);
  for (const double spot : {boundary, 1.001 * boundary, 100.0})
    expect_price({put, american, spot, 100, 25, 0.1, 0, 0.1},
                 (100 - boundary) * std::pow(spot / boundary, -power), 1e-6);
}

TEST(ExplicitGrid, FindsTheBestTimeWithNoVol) {
  // The put's value at the time t, 100 e^(-0.05 t) - 80 e^(-0.1 t), is highest where e^(-0.05 t) = 5 / 8.
  expect_price({put, american, 80, 100, 20, 0.05, 0.1, 0}, 31.25);
  expect_price({put, american, 80, 100, 0.5, 0.05, 0.02, 0.001}, 20);
  expect_price({call, american, 100, 90, 1, 0.05, 0, 0, {{0.5, 20}}}, 100 - 90 * std::exp(-0.025));
}

TEST(ExplicitGrid, PricesTheEdgesOfItsTerms) {
  expect_price({put, american, 90, 100, 0, 0.05, 0, 0.2}, 10);
  expect_price({call, 4, 100, 100, 0, 0.05, 0, 0.2}, 0);
  expect_price({call, american, 100, 0, 1, 0.05, 0.03, 0.2}, 100);
  expect_price({call, 4, 100, 0, 1, 0.05, 0.03, 0.2}, 100 * std::exp(-0.0075));
  expect_price({put, american, 100, 0, 1, 0.05, 0.03, 0.2}, 0);
  for (const double maturity : {day, 1.0, 25.0}) {
    const Option wild{call, american, 100, 120, maturity, 0.03, 0, 3};
    expect_price(wild, formula(wild));
  }
}

TEST(ExplicitGrid, ExercisesOnEitherSideOfADividendToday) {
  const Option deep{call, american, 100, 70, 0.1, 0.03, 0, 0.2, {{0, 5}}};
  expect_price(deep, 30);
  EXPECT_EQ(solved(deep.contract(), true).greeks.assets[0].delta.value, 1);
  expect_price(deep.with(&Option::exercises, 0), formula(deep.with(&Option::spot, 95)));
  expect_price({put, american, 41, 40, 1, 0.06, 0, 0.2, {{0, 5}}}, 4.486674, 1e-5);
}

TEST(ExplicitGrid, LetsOnlyAnAmericanCallAvoidADividendAtMaturity) {
  const Option option{call, american, 100, 100, 1, 0.04, 0, 0.3, {{1, 5}}};
  expect_price(option, formula(option));
  expect_price(option.with(&Option::exercises, 1), formula(option.with(&Option::strike, 105)));
}

TEST(ExplicitGrid, LeavesNothingOfASpotThatADividendExceeds) {
  const Option option{put, 0, 10, 12, 1, 0.05, 0, 0.1, {{0.5, 50}}};
  expect_price(option, 12 * std::exp(-0.05));
  expect_price(option.with(&Option::exercises, american), 12 * std::exp(-0.025));
  expect_price(option.with(&Option::is_call, call), 0);
}

TEST(ExplicitGrid, HasErrorsThatCoverTheIntegralOverADividend) {
  Draws draw;
  int beyond_two = 0;
  double widest = 0;
  constexpr int count = 200;
  for (int number = 0; number < count; ++number) {
    Option option = draw.option();
    const bool may_be_american = option.is_call && option.rate >= 0 && option.dividend == 0;
    option.exercises = may_be_american ? american : 0;
    const double share = draw.chance(0.3) ? draw.of_scale(0.001, 1) : 1 - draw.of_scale(0.001, 1);
    option.cash = {{share * option.maturity, draw.of_scale(0.1, 40)}};
    const Measured found = price_of(option);
    const double expected = integral(option);
    EXPECT_TRUE(covers(found, expected, 3e-6)) << number;
    const double miss = std::fabs(found.value - expected) - 3e-6;
    beyond_two += miss > 2 * found.std_error ? 1 : 0;
    widest = std::max(widest, miss / found.std_error);
  }
  EXPECT_LE(beyond_two, count / 100);
  EXPECT_GT(widest, 0.2);
}

TEST(ExplicitGrid, RanksAmericansOverBermudansOverEuropeans) {
  Draws draw;
  for (int number = 0; number < 200; ++number) {
    const Option option = draw.option();
    const Measured any_time = price_of(option);
    const Measured monthly = price_of(option.with(&Option::exercises, 12));
    EXPECT_GE(any_time.value + 2 * (any_time.std_error + monthly.std_error), monthly.value) << number;
    EXPECT_GE(monthly.value + 2 * monthly.std_error, formula(option)) << number;
    EXPECT_GE(any_time.value + 1e-12, option.is_call ? 100 - option.strike : option.strike - 100) << number;
    EXPECT_TRUE(covers(price_of(option.with(&Option::exercises, 1)), formula(option))) << number;
  }
}

TEST(ExplicitGrid, RefinesUntilItMeetsATargetOrSaysThatItCannot) {
  const Contract contract = Option{put, american, 100, 100, 10, 0.05, 0.01, 0.3}.contract();
  const Estimate fine = solved(contract, false, 2e-5).estimate;
  EXPECT_FALSE(fine.misses_target);
  EXPECT_NEAR(fine.price.value, 21.383919, 2e-5);
  EXPECT_GT(solved(contract, false, 0.1).estimate.price.std_error, 10 * fine.price.std_error);
  EXPECT_TRUE(solved(Option{call, 1, 100, 100, 1, 0, 0, 0}.contract(), false, 1e-30).estimate.misses_target);
}

void expect_greek(const Measured& found, double expected, double last_digit) {
  EXPECT_TRUE(covers(found, expected, last_digit + 1e-4 * std::fabs(expected)));
  EXPECT_LE(found.std_error, 0.01 * std::fabs(expected) + last_digit);
}

TEST(ExplicitGrid, GivesTheReferenceGreeks) {
  const auto expect_greeks = [](const Option& option, double delta, double gamma, double vega, double rho) {
    const Solved found = solved(option.contract(), true);
    EXPECT_EQ(found.estimate.price.value, price_of(option).value);
    expect_greek(found.greeks.assets[0].delta, delta, 1e-5);
    expect_greek(found.greeks.assets[0].gamma, gamma, 1e-6);
    expect_greek(found.greeks.assets[0].vega, vega, 1e-3);
    expect_greek(found.greeks.rho, rho, 1e-3);
  };
  expect_greeks({put, american, 36, 40, 1, 0.06, 0, 0.2}, -0.69681, 0.086725, 10.936, -10.333);
  expect_greeks({call, american, 110, 100, 0.5, 0.03, 0.07, 0.3}, 0.68997, 0.016770, 25.914, 19.863);
  expect_greeks({put, 50, 36, 40, 1, 0.06, 0, 0.2}, -0.69586, 0.086705, 10.955, -10.492);
  expect_greeks({put, 4, 100, 110, 1, 0.08, 0.01, 0.25}, -0.58163, 0.021147, 35.610, -37.524);
  expect_greeks({put, american, 60, 100, 1, 0.08, 0, 0.2}, -1, 0, 0, 0);
}

double integral_slope(const Option& option, const std::function<void(Option&, double)>& move) {
  constexpr double size = 1e-3;
  Option up = option;
  Option down = option;
  move(up, size);
  move(down, -size);
  return (integral(up) - integral(down)) / (2 * size);
}

TEST(ExplicitGrid, GivesTheSlopesOfTheIntegralOverADividend) {
  for (const bool is_call : {call, put}) {
    const Option option{is_call, 0, 100, 95, 1.5, 0.04, 0.01, 0.3, {{0.4, 6}}};
    const auto slope = [&](double Option::*term) {
      return integral_slope(option, [term](Option& moved, double size) { moved.*term += size; });
    };
    const Greeks found = solved(option.contract(), true).greeks;
    expect_greek(found.assets[0].delta, slope(&Option::spot), 0);
    expect_greek(found.assets[0].vega, slope(&Option::vol), 0);
    expect_greek(found.assets[0].dividend, slope(&Option::dividend), 0);
    expect_greek(found.rho, slope(&Option::rate), 0);
    expect_greek(found.theta,
                 integral_slope(option,
                                [](Option& moved, double size) {
                                  moved.maturity -= size;
                                  moved.cash[0].time -= size;
                                }),
                 0);

    const Pass by_cash{.purpose = Pass::risk, .vol = {}, .rate = {Bump::cash, 0}};
    expect_greek(solved(option.contract(), true, {}, by_cash).greeks.assets[0].dividend,
                 integral_slope(option, [](Option& moved, double size) { moved.cash[0].value += size; }), 0);
  }
}

TEST(ExplicitGrid, HasRiskByEachPointThatSumsToTheWhole) {
  const Contract contract = on_curves();
  Measured vega{0, 0};
  Measured rho{0, 0};
  for (int point = 0; point < 5; ++point) {
    const Greeks found =
        solved(contract, true, {}, {Pass::risk, {Bump::vol, point}, {Bump::rate, point}}).greeks;
    vega = vega.plus(found.assets[0].vega);
    rho = rho.plus(found.rho);
  }
  const Greeks whole = solved(contract, true).greeks;
  EXPECT_TRUE(covers(vega.plus(whole.assets[0].vega.times(-1)), 0));
  EXPECT_TRUE(covers(rho.plus(whole.rho.times(-1)), 0));
  EXPECT_LT(vega.std_error, 0.01 * vega.value);
  EXPECT_LT(rho.std_error, -0.01 * rho.value);
}

}  // namespace furrow::jobs::price::grid_test
