// Early exercise under Heston and local vols.
#include <gtest/gtest.h>

#include <random>

#include "price/implicit/solver.hpp"
#include "solving.hpp"
#include "surfaces.hpp"

namespace implicit_test {

using namespace furrow;
using namespace furrow::jobs::price;

constexpr std::uint16_t american = Terms::american;
/// A Bermudan with one date.
constexpr std::uint16_t european = 1;
constexpr double day = 1.0 / 365;

/// Its variance reaches 0.
constexpr Heston skewed{.kappa = 1.5, .theta = 0.04, .xi = 0.5, .rho = -0.7};
/// With no noise and no reversion, it is Black and Scholes's model on one line.
constexpr Heston constant{};
/// The same to about 1e-7 of the spot, on many lines.
constexpr Heston nearly_constant{.xi = 1e-4};

struct Deal {
  bool is_call = false;
  std::uint16_t exercises = american;
  double spot = 100;
  double strike = 100;
  double maturity = 1;
  double rate = 0.05;
  double dividend = 0.01;
  double vol = 0.2;
  Heston heston = skewed;
  std::vector<Point> cash{};
};

Contract contract_of(const Deal& deal, const std::function<void(Setting&)>& change = {}) {
  Contract contract;
  static_cast<Terms&>(contract) = {.is_call = deal.is_call,
                                   .exercises = deal.exercises,
                                   .spot = deal.spot,
                                   .strike = deal.strike,
                                   .maturity = deal.maturity,
                                   .rate = deal.rate,
                                   .dividend = deal.dividend,
                                   .vol = deal.vol};
  contract.model = AnyModel(deal.heston);
  if (deal.cash.empty() && !change) return contract;
  Setting setting = *setting_of(contract);
  setting.assets[0].cash = deal.cash;
  if (change) change(setting);
  if (setting.assets[0].surface) contract.model = AnyModel(LocalVol{});
  give_setting(contract, std::move(setting));
  return contract;
}

/// Under local vols, with quotes at 4 maturities and at the strikes from 60 to 150 in tens.
Contract on_surface(Deal deal, const surfaces::Ssvi& smile) {
  deal.heston = {};
  std::vector<VolQuote> quotes;
  for (const double maturity : {0.25, 0.5, 1.0, 2.0}) {
    for (int strike = 60; strike <= 150; strike += 10) {
      const double moneyness = std::log(strike / deal.spot) - (deal.rate - deal.dividend) * maturity;
      quotes.push_back({maturity, 1.0 * strike, smile.implied_vol(maturity, moneyness)});
    }
  }
  return contract_of(deal, [&](Setting& setting) { setting = surfaces::with_quotes(setting, quotes); });
}

Solved solved(const Contract& contract, bool greeks = false, const Pass& pass = {},
              std::optional<double> target = {}) {
  Method method;
  method.greeks = greeks;
  method.target_error = target;
  return solve(make_implicit_solver, method, contract, pass);
}

Measured price_of(const Deal& deal) { return solved(contract_of(deal)).estimate.price; }

/// By Lewis's integral.
double european_price(const Deal& deal) {
  const Contract contract = contract_of(deal);
  return deal.heston.legs(contract).value().vanilla(contract);
}

double slope_of(const std::function<double(double)>& figure, double move) {
  return (figure(move) - figure(-move)) / (2 * move);
}

testing::AssertionResult is_near(const Measured& found, double expected, double tolerance = 0) {
  if (std::fabs(found.value - expected) <= 3 * found.std_error + tolerance)
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << found.value << " ± " << found.std_error << " is "
                                     << found.value - expected << " from " << expected;
}

/// And its error is small enough for that to mean something.
void expect_greek(const Measured& found, double expected, double relative_error = 2e-3) {
  EXPECT_TRUE(is_near(found, expected, 1e-4 * std::fabs(expected)));
  EXPECT_LT(found.std_error, relative_error * std::fabs(expected));
}

void expect_price(const Contract& contract, double expected, double tolerance = 0) {
  const Estimate found = solved(contract).estimate;
  EXPECT_TRUE(is_near(found.price, expected, tolerance));
  EXPECT_LE(found.price.std_error, 1e-5 * setting_of(contract)->assets[0].spot) << expected;
  EXPECT_FALSE(found.misses_target) << expected;
}

Deal drawn(std::mt19937_64& random) {
  const auto between = [&](double low, double high) {
    return low + (high - low) * static_cast<double>(random() >> 11) * 0x1p-53;
  };
  return {.is_call = random() % 2 == 0,
          .strike = between(80, 125),
          .maturity = between(0.2, 3),
          .rate = between(-0.02, 0.08),
          .dividend = between(-0.02, 0.06),
          .vol = between(0.15, 0.5),
          .heston = {between(0.3, 5), between(0.02, 0.2), between(0.1, 1), between(-0.9, 0.4)}};
}

// Ikonen and Toivanen's values (2005) of Clarke and Parrott's case, and then QuantLib 1.44 on three grids.
TEST(Implicit, MatchesPublishedPricesUnderHeston) {
  for (const auto [spot, expected] : {Point{8, 2}, {9, 1.10763}, {10, 0.520038}, {12, 0.082046}}) {
    expect_price(contract_of({false, american, spot, 10, 0.25, 0.1, 0, 0.25, {5, 0.16, 0.9, 0.1}}), expected,
                 1e-5);
  }
  expect_price(contract_of({.exercises = 12, .dividend = 0}), 5.6444, 1e-4);
  expect_price(contract_of({true, 8, 100, 95, 2, 0.02, 0.06, 0.3, {2, 0.06, 0.4, -0.5}}), 12.45445, 1e-4);
}

// QuantLib 1.29's FdHestonVanillaEngine, extrapolated in its steps and its nodes.
TEST(Implicit, MatchesQuantLibWithDividendsCurvesAndAQuanto) {
  constexpr double tolerance = 3e-3;
  expect_price(contract_of({.cash = {{0.2, 2}, {0.8, 3}}}), 7.4966, tolerance);
  expect_price(contract_of({.is_call = true, .cash = {{0.2, 2}, {0.8, 3}}}), 7.1251, tolerance);
  const auto curves = [](Setting& setting) {
    setting.rate.points = {{0.4, 0.01}, {1, 0.06}};
    setting.assets[0].dividend.points = {{0.2, 0.04}, {1, 0.01}};
  };
  expect_price(contract_of({}, curves), 6.2169, tolerance);
  const auto quanto = [](Setting& setting) {
    setting.is_quanto = true;
    setting.fx_fixed = 0.5;
    setting.assets[0].foreign_rate = 0.03;
    setting.assets[0].fx_covariance = 0.4 * 0.15;
  };
  expect_price(contract_of({.is_call = true, .dividend = 0.04}, quanto), 0.5 * 5.8320, 0.5 * tolerance);
}

// QuantLib 1.44's QdFp engine, Haug, Haug and Lewis's integral, and finite differences.
TEST(Implicit, HasTheLimitOfBlackAndScholes) {
  for (const Heston& model : {constant, nearly_constant}) {
    const auto expect = [&](Deal deal, double expected) {
      deal.heston = model;
      expect_price(contract_of(deal), expected, 5e-5);
    };
    expect({false, american, 100, 100, 10, 0.05, 0.01, 0.3}, 21.383919);
    expect({true, american, 100, 100, 25, 0.04, 0.04, 0.25}, 28.864592);
    expect({false, american, 100, 100, 2, -0.01, 0, 0.2}, 12.398152);
    expect({true, american, 110, 100, 3, -0.02, 0, 0.15}, 14.098051);
    expect({false, american, 90, 100, 5, -0.01, -0.04, 0.1}, 10.515291);  // Two boundaries.
    expect({true, american, 100, 90, 5, -0.04, -0.01, 0.1}, 10.515291);   // Its mirror image.
    expect({true, american, 100, 100, 1, 0.06, 0, 0.3, {}, {{0.5, 7}}}, 11.656449);
    expect({false, american, 100, 100, 1, 0.06, 0, 0.3, {}, {{0.5, 7}}}, 12.902679);
    expect({true, american, 100, 70, 1, 0.06, 0, 0.2, {}, {{0.00274, 7}}}, 30.011507);
    expect({false, european, 20, 20, 2, 0.03, 0, 0.7, {}, {{1, 6}}}, 9.948611);  // It may take all the price.
  }
}

/// Cox, Ross and Rubinstein's.
double put_on_tree(const Deal& deal, std::size_t steps) {
  const double step = deal.maturity / static_cast<double>(steps);
  const double up = std::exp(deal.vol * std::sqrt(step));
  const double chance = (std::exp((deal.rate - deal.dividend) * step) - 1 / up) / (up - 1 / up);
  const double discount = std::exp(-deal.rate * step);
  std::vector<double> values(steps + 2);
  for (std::size_t time = steps + 1; time-- > 0;) {
    double price = deal.spot * std::pow(up, -static_cast<double>(time));
    for (std::size_t node = 0; node <= time; ++node, price *= up * up)
      values[node] =
          greater(deal.strike - price, discount * (chance * values[node + 1] + (1 - chance) * values[node]));
  }
  return values[0];
}

TEST(Implicit, FindsALowerBoundaryWhereTheRateIsNegative) {
  // Below that boundary the put is held. By symmetry it is a call, which the grid sweeps the other way.
  const Deal put{false, american, 25, 100, 5, -0.01, -0.04, 0.1, constant};
  const Deal call{true, american, 100, 25, 5, -0.04, -0.01, 0.1, constant};
  const double expected = 2 * put_on_tree(put, 4000) - put_on_tree(put, 2000);
  for (const Deal& deal : {put, call}) {
    const Estimate found = solved(contract_of(deal), false, {}, 1e-5).estimate;
    EXPECT_NEAR(found.price.value, expected, 2e-5);
    EXPECT_FALSE(found.misses_target);
  }
}

TEST(Implicit, ErrorsCoverTheClosedFormsOfDrawnEuropeans) {
  std::mt19937_64 random(13);
  int beyond_two = 0;
  for (int count = 0; count < 40; ++count) {
    Deal deal = drawn(random);
    deal.exercises = european;
    const Measured found = price_of(deal);
    const double miss = std::fabs(found.value - european_price(deal));
    EXPECT_LT(miss, lesser(4.5 * found.std_error, 1e-5 * deal.spot)) << count;
    if (miss > 2 * found.std_error) ++beyond_two;
  }
  EXPECT_LE(beyond_two, 1);
}

TEST(Implicit, PricesEuropeansAtTheEdgesOfTheModel) {
  const std::vector<Deal> deals{
      {.heston = {0.2, 0.02, 2, -0.8}},  // Far from Feller's condition.
      {.vol = 0},
      {.heston = {0, 0.04, 0.3, -0.5}},
      {.maturity = 4, .vol = 0.5, .heston = {30, 0.03, 1.1, -0.7}},
      {.heston = {1000, 0.09, 0.5, -0.7}},
      {.vol = 0.4, .heston = {3, 0.01, 0, 0}},
      {.vol = 0.4, .heston = {3, 0.01, 0.01, -0.9}},
      {.heston = {4, 0.09, 0.4, 1}},
      {.heston = {4, 0.09, 0.4, -1}},
      {.strike = 93, .heston = {1, 0.02, 0.9, 0.9}},
      {.maturity = day},
      {.is_call = true, .maturity = 25},
      {.is_call = true, .strike = 20},
      {.strike = 50},
  };
  for (Deal deal : deals) {
    deal.exercises = european;
    expect_price(contract_of(deal), european_price(deal));
  }
}

TEST(Implicit, MoreDatesAreWorthMore) {
  std::mt19937_64 random(14);
  for (int count = 0; count < 6; ++count) {
    Deal deal = drawn(random);
    if (count % 2 == 0) deal.cash = {{deal.maturity / 3, 2}, {deal.maturity, 1}};
    Measured fewer{0, 0};
    for (const std::uint16_t exercises : {european, std::uint16_t{3}, std::uint16_t{12}, american}) {
      deal.exercises = exercises;
      const Measured more = price_of(deal);
      EXPECT_GE(more.value, fewer.value - 3 * (more.std_error + fewer.std_error)) << count;
      fewer = more;
    }
    EXPECT_GE(fewer.value, (deal.is_call ? 1 : -1) * (deal.spot - deal.strike));
  }
}

TEST(Implicit, ManyDatesComeCloseToTheAmerican) {
  // The gap falls as one over the dates, so 500 leave a tenth of what 50 do.
  const auto price = [](std::uint16_t exercises) {
    return price_of({.exercises = exercises, .heston = constant});
  };
  const Measured limit = price(american);
  const double gap = limit.value - price(50).value;
  EXPECT_TRUE(is_near(price(500), limit.value - gap / 10, limit.std_error));
  EXPECT_TRUE(is_near(price(Terms::most_exercises), limit.value - gap / 200, limit.std_error));
}

TEST(Implicit, PricesWhatIsCertain) {
  EXPECT_EQ(price_of({.strike = 110, .maturity = 0}).value, 10);
  EXPECT_EQ(price_of({.is_call = true, .exercises = 4, .strike = 110, .maturity = 0}).value, 0);
  expect_price(contract_of({.strike = 0}), 0);
  expect_price(contract_of({.is_call = true, .strike = 0}), 100);
  expect_price(contract_of({.is_call = true, .exercises = 4, .strike = 0}), 100 * std::exp(-0.01 / 4));
  expect_price(contract_of({.strike = 1e4}), 1e4 - 100);
  // With no vol, a put is best exercised when the strike's interest falls to the asset's yield.
  const double best = std::log(0.5 / 0.1) / (0.5 - 0.1);
  expect_price(contract_of({.maturity = 8, .rate = 0.1, .dividend = 0.5, .vol = 0, .heston = constant}),
               100 * (std::exp(-0.1 * best) - std::exp(-0.5 * best)));
}

TEST(Implicit, AnAmericanTakesTheBetterSideOfADividend) {
  const Solved taken = solved(contract_of({.is_call = true, .strike = 50, .cash = {{0, 5}}}), true);
  EXPECT_EQ(taken.estimate.price.value, 50);
  EXPECT_EQ(taken.greeks.assets[0].delta.value, 1);
  expect_price(contract_of({.cash = {{0, 5}}}), price_of({.spot = 95}).value);

  // With no yield the call is held to the end, and exercised before the drop. A European sees the drop.
  expect_price(contract_of({.is_call = true, .dividend = 0, .cash = {{1, 5}}}),
               european_price({.is_call = true, .dividend = 0}));
  expect_price(contract_of({.is_call = true, .exercises = european, .cash = {{1, 5}}}),
               european_price({.is_call = true, .strike = 105}));
  expect_price(contract_of({.rate = 0, .cash = {{1, 5}}}), european_price({.strike = 105, .rate = 0}), 1e-4);
}

TEST(Implicit, ADividendLargerThanTheSpotLeavesNothing) {
  expect_price(contract_of({.cash = {{0.5, 1000}}}), 100 * std::exp(-0.05 * 0.5));
  expect_price(contract_of({.cash = {{0, 1000}}}), 100);
  expect_price(contract_of({.is_call = true, .dividend = 0, .cash = {{0.5, 1000}}}),
               european_price({.is_call = true, .maturity = 0.5, .dividend = 0}));
}

TEST(Implicit, GreeksMatchTheClosedForm) {
  for (const Deal& deal : {Deal{.exercises = european}, Deal{true, european, 100, 110, 0.5},
                           Deal{.exercises = european, .vol = 0.3, .heston = {2, 0.02, 0, 0}}}) {
    const auto moved = [&](double Deal::*term) {
      return [&deal, term](double move) {
        Deal other = deal;
        other.*term += move;
        return european_price(other);
      };
    };
    const Greeks found = solved(contract_of(deal), true).greeks;
    const auto by_spot = moved(&Deal::spot);
    expect_greek(found.assets[0].delta, slope_of(by_spot, 0.02));
    expect_greek(found.assets[0].gamma, (by_spot(0.02) + by_spot(-0.02) - 2 * by_spot(0)) / (0.02 * 0.02));
    expect_greek(found.assets[0].vega, slope_of(moved(&Deal::vol), 1e-4));
    expect_greek(found.assets[0].dividend, slope_of(moved(&Deal::dividend), 1e-4));
    expect_greek(found.rho, slope_of(moved(&Deal::rate), 1e-4));
    expect_greek(found.theta, -slope_of(moved(&Deal::maturity), 1e-4));
  }
}

// QuantLib 1.44's QdFp engine.
TEST(Implicit, GreeksOfAnAmericanMatchThoseOfBlackAndScholes) {
  const Greeks found =
      solved(contract_of({false, american, 100, 100, 10, 0.05, 0.01, 0.3, constant}), true).greeks;
  expect_greek(found.assets[0].delta, -0.29426);
  expect_greek(found.assets[0].gamma, 0.005928);
  expect_greek(found.assets[0].vega, 90.216, 0.01);
  expect_greek(found.rho, -212.8, 0.01);
}

TEST(Implicit, AnOptionThatIsExercisedNowMovesWithTheSpotAlone) {
  const Greeks found =
      solved(contract_of({false, american, 8, 10, 0.25, 0.1, 0, 0.25, {5, 0.16, 0.9, 0.1}}), true).greeks;
  EXPECT_NEAR(found.assets[0].delta.value, -1, 1e-9);
  EXPECT_NEAR(found.assets[0].gamma.value, 0, 1e-9);
  for (const Measured& greek : {found.assets[0].vega, found.theta, found.rho}) EXPECT_EQ(greek.value, 0);
}

TEST(Implicit, ThetaKeepsTheDividendsInTheCalendar) {
  const auto later = [](double years) {
    const Deal deal{.maturity = 1 - years, .heston = constant, .cash = {{0.3 - years, 3}}};
    return solved(contract_of(deal), false, {}, 2e-5).estimate.price.value;
  };
  const Measured theta = solved(contract_of({.heston = constant, .cash = {{0.3, 3}}}), true).greeks.theta;
  EXPECT_TRUE(is_near(theta, slope_of(later, 0.01), 1e-3));
}

TEST(Implicit, APassGivesWhatItsBumpsName) {
  const auto sloped = [](double far_rate, double cash) {
    return contract_of({.heston = constant, .cash = {{0.2, 1}, {0.7, cash}}}, [&](Setting& setting) {
      setting.rate.points = {{0.5, 0.03}, {2, far_rate}};
    });
  };
  const auto fine = [](const Contract& contract) {
    return solved(contract, false, {}, 2e-5).estimate.price.value;
  };
  const Greeks by_point = solved(sloped(0.05, 2), true, {Pass::risk, {}, {Bump::rate, 1}}).greeks;
  expect_greek(by_point.rho, slope_of([&](double move) { return fine(sloped(0.05 + move, 2)); }, 1e-3), 0.01);
  EXPECT_TRUE(std::isnan(by_point.assets[0].vega.value));
  const Greeks by_cash = solved(sloped(0.05, 2), true, {Pass::risk, {}, {Bump::cash, 1}}).greeks;
  expect_greek(by_cash.assets[0].dividend,
               slope_of([&](double move) { return fine(sloped(0.05, 2 + move)); }, 0.05), 0.01);
}

TEST(Implicit, ThePriceIsTheSameWithGreeksAndInAScenario) {
  for (const Contract& contract : {contract_of({.cash = {{0.5, 2}}}), on_surface({}, {})}) {
    const Solved plain = solved(contract);
    const Solved scenario = solved(contract, true, {Pass::scenario});
    for (const Solved& other : {solved(contract, true), scenario}) {
      EXPECT_EQ(other.estimate.price.value, plain.estimate.price.value);
      EXPECT_EQ(other.estimate.price.std_error, plain.estimate.price.std_error);
    }
    EXPECT_EQ(scenario.steps, plain.steps);
  }
}

TEST(Implicit, MeetsATighterTargetOrSaysThatItCannot) {
  const Deal deal{.exercises = european, .heston = {4, 0.09, 0.3, -0.5}};
  const Estimate tight = solved(contract_of(deal), false, {}, 1e-4).estimate;
  EXPECT_LE(tight.price.std_error, 1e-4);
  EXPECT_TRUE(is_near(tight.price, european_price(deal)));

  const Deal flat{.exercises = european, .heston = constant};
  const Estimate finest = solved(contract_of(flat), false, {}, 1e-12).estimate;
  EXPECT_TRUE(finest.misses_target);
  EXPECT_LT(finest.price.std_error, 1e-5);
  EXPECT_TRUE(is_near(finest.price, european_price(flat)));
}

TEST(Implicit, ARowsUnitsAddUpAlikeInAnyBookAndOrder) {
  const std::vector<Contract> book{on_surface({.cash = {{0.5, 1}}}, {.vol = 0.3}),
                                   contract_of({.exercises = 4}), on_surface({}, {})};
  const auto case_at = [&](u32 place) { return Case{std::make_shared<const Contract>(book[place])}; };
  Method method;
  method.target_error = 1;
  const std::unique_ptr<Solver> solver = make_implicit_solver(method, 3, case_at);
  const std::vector<Seat> seats{
      {0, Seat::implicit_grids}, {1, Seat::implicit_grids}, {2, Seat::implicit_grids}};
  HostDevice device;
  Kernels kernels;
  solver->load(device, seats.data(), kernels);
  for (u32 place = 0; place < book.size(); ++place) {
    std::vector<u64> tally(solver->words(place));
    for (u64 unit = solver->stage_end(place, case_at(place), tally.data(), 0); unit-- > 0;) {
      EXPECT_FALSE(solver->estimate(place, case_at(place), tally.data()));
      kernels.at(Seat::implicit_grids)(Launch{}.over({place, unit}, 1, tally.data()));
    }
    EXPECT_EQ(solver->estimate(place, case_at(place), tally.data()).value().price.value,
              solved(book[place], false, {}, 1).estimate.price.value);
  }
}

TEST(Implicit, AFlatSurfaceGivesThePriceOfBlackAndScholes) {
  expect_price(on_surface({false, american, 100, 100, 10, 0.05, 0.01}, {.vol = 0.3, .rho = 0, .eta = 0}),
               21.383919, 1e-5);
}

TEST(Implicit, AQuoteKeepsItsPriceAndItsGreeksUnderLocalVols) {
  constexpr surfaces::Ssvi smile;
  constexpr int own_quote = 23;
  const Deal deal{.exercises = european, .strike = 90};
  const double vol = smile.implied_vol(1, std::log(0.9) - 0.04);
  const auto moved = [&](double Deal::*term) {
    return [&deal, vol, term](double move) {
      Deal other{.strike = deal.strike, .vol = vol, .heston = constant};
      other.*term += move;
      return european_price(other);
    };
  };
  const Contract contract = on_surface(deal, smile);
  const auto by_spot = moved(&Deal::spot);
  expect_price(contract, by_spot(0), 1e-4);
  const Greeks found = solved(contract, true).greeks;
  const double vega = slope_of(moved(&Deal::vol), 1e-4);
  expect_greek(found.assets[0].delta, slope_of(by_spot, 0.02));
  expect_greek(found.assets[0].gamma, (by_spot(0.02) + by_spot(-0.02) - 2 * by_spot(0)) / (0.02 * 0.02),
               0.01);
  expect_greek(found.assets[0].vega, vega);
  expect_greek(found.rho, slope_of(moved(&Deal::rate), 1e-4));

  const auto by_quote = [&](int quote) {
    return solved(contract, true, {Pass::risk, {Bump::vol, quote}, {}}).greeks.assets[0].vega;
  };
  expect_greek(by_quote(own_quote), vega, 0.01);
  EXPECT_TRUE(is_near(by_quote(own_quote + 1), 0, 1e-3 * vega));
}

TEST(Implicit, ABermudanUnderLocalVolsMatchesAGridInThePriceItself) {
  constexpr int dates = 4;
  constexpr int nodes = 1200;
  constexpr int steps = 4;
  constexpr double paid = 0.6;
  const Contract contract = on_surface({.exercises = dates, .strike = 105, .cash = {{paid, 3}}}, {});
  const Outlook outlook(*contract.setting, 0);
  const LocalVols table = local_vols(outlook);
  const double left = outlook.forward(paid) / (100 * std::exp(outlook.carried(paid)));

  surfaces::Values grid;
  for (int node = -nodes; node <= nodes; ++node)
    grid.prices.push_back(100 * std::exp(0.2 * std::sinh(4.0 * node / nodes)));
  grid.values.resize(grid.prices.size());
  std::vector<double> times = table.changes_until(1);
  times.insert(times.end(), {0, 0.25, 0.5, paid, 0.75, 1});
  std::ranges::sort(times, std::greater());
  times.erase(std::unique(times.begin(), times.end()), times.end());
  for (std::size_t next = 0; next + 1 < times.size(); ++next) {
    const double end = times[next];
    const bool is_date = end * dates == std::floor(end * dates);
    const surfaces::Values after = grid;
    for (std::size_t node = 0; node < grid.prices.size(); ++node) {
      if (end == paid) grid.values[node] = after.at(left * grid.prices[node]);
      if (is_date)
        grid.values[node] = greater(grid.values[node], std::exp(-0.05 * end) * (105 - grid.prices[node]));
    }
    const int count = is_date ? 32 * steps : steps;
    const double step = (end - times[next + 1]) / count;
    const VolRow row = table.row_at(times[next + 1]);
    for (int taken = 0; taken < count; ++taken) {
      const double forward = outlook.forward(end - (taken + 0.5) * step);
      grid.step(step, 0.04, is_date && taken < 4 ? 1 : 0.5,
                [&](std::size_t node) { return row.vol(std::log(grid.prices[node] / forward)); });
    }
  }
  expect_price(contract, grid.at(100), 2e-4);
}

}  // namespace implicit_test
