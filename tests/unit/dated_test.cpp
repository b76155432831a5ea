#include <gtest/gtest.h>

#include <random>

#include "price/dated/solver.hpp"
#include "price/flat_solvers.hpp"
#include "solving.hpp"
#include "surfaces.hpp"

namespace furrow::jobs::price::dated_test {
namespace {

constexpr double most_errors = 4.5;

/// A row before it has its setting.
struct Trade {
  AnyProduct product{European{}};
  AnyModel model{BlackScholes{}};
  bool is_call = true;
  double strike = 100;
  double maturity = 1;
  u32 fixings = 0;
  Setting setting{.rate = {{{0, 0.05}}},
                  .assets = {{.spot = 100, .dividend = {{{0, 0.02}}}, .vol = {{{0, 0.3}}}}}};

  Asset& asset() { return setting.assets[0]; }

  [[nodiscard]] Contract contract() const {
    Contract row{{.is_call = is_call,
                  .fixings = fixings,
                  .strike = strike,
                  .maturity = maturity,
                  .first_fixing = fixings == 0 ? 0 : maturity / fixings},
                 "row",
                 product,
                 model};
    Setting own = setting;
    if (model.is<Heston>()) own.assets[0].heston = model.as<Heston>();
    give_setting(row, own);
    return row;
  }
};

AnyProduct barrier(double level, bool knocks_in, double rebate = 0) {
  return AnyProduct(Barrier{{}, level, level < 100 ? 1.0 : -1.0, knocks_in, false, rebate});
}

const AnyProduct arithmetic{Asian{{}, false}};
const AnyProduct geometric{Asian{{}, true}};
const AnyModel heston{Heston{1.5, 0.06, 0.4, -0.7}};
const AnyModel merton{Merton{1, -0.1, 0.15, std::exp(-0.1 + 0.15 * 0.15 / 2) - 1}};

Trade on_curves(Trade trade) {
  trade.setting.rate = {{{0.25, 0.02}, {0.5, 0.028}, {1, 0.038}, {2, 0.048}, {5, 0.052}}};
  trade.asset().dividend = {{{0.5, 0.03}, {1, 0.02}, {5, 0.015}}};
  trade.asset().vol = {{{0.25, 0.35}, {0.5, 0.3}, {1, 0.25}, {2, 0.22}, {5, 0.21}}};
  return trade;
}

Trade with_cash(Trade trade, std::vector<Point> cash) {
  trade.asset().cash = std::move(cash);
  return trade;
}

Method method_of(u64 paths, bool sobol = true, bool greeks = false) {
  Method method;
  method.sobol = sobol;
  method.greeks = greeks;
  method.samples = paths / method.replicates();
  return method;
}

Measured price_of(const Trade& trade, const Method& method = method_of(1 << 15)) {
  return solve(make_dated_solver, method, trade.contract()).estimate.price;
}

Greeks greeks_for(const Trade& trade, const Pass& pass = {}, u64 paths = 1 << 16) {
  return solve(make_dated_solver, method_of(paths, true, true), trade.contract(), pass).greeks;
}

/// It must also have an error that is small enough for the check to mean something.
void expect_within(const Measured& got, double truth, double most_error, double tolerance = 0) {
  EXPECT_NEAR(got.value, truth, most_errors * got.std_error + tolerance);
  EXPECT_LT(got.std_error, most_error);
}

void expect_alike(const Measured& one, const Measured& other) {
  EXPECT_NEAR(one.value, other.value, most_errors * std::hypot(one.std_error, other.std_error) + 1e-9);
}

// The expected prices of the first three are from the books of tests/data.

TEST(Dated, FollowsCurves) {
  expect_within(price_of(on_curves({.product = arithmetic, .maturity = 2, .fixings = 8})), 9.788632, 0.01);
  expect_within(price_of(on_curves({.product = barrier(85, false), .maturity = 1.5})), 10.542545, 0.02);
}

TEST(Dated, WeighsPastFixingsAndPaysAfterTheLast) {
  Trade trade{.product = geometric, .maturity = 0.5};
  trade.setting.dates = {0.02, 0.1, 0.15, 0.3, 0.42, 0.5};
  trade.setting.past_fixings = 6;
  trade.setting.past_average = 104;
  expect_within(price_of(trade), 3.3724097, 0.002);
  EXPECT_NEAR(dated_closed_form(trade.contract()).value_or(0), 3.3724097, 1e-6);

  trade = {.product = arithmetic, .maturity = 1.1};
  trade.setting = {.rate = {{{0, 0.04}}},
                   .assets = {{.spot = 90, .vol = {{{0, 0.45}}}}},
                   .dates = {0.05, 0.25, 0.3, 0.65, 0.9, 1},
                   .past_fixings = 3,
                   .past_average = 85};
  Method method = method_of(1 << 14, false);
  method.control = method.antithetic = true;
  expect_within(price_of(trade, method), 2.85758, 0.008, 1e-4);
}

TEST(Dated, PricesAQuantoWithItsGreeks) {
  Trade trade{.strike = 105, .maturity = 0.5};
  trade.setting = {.rate = {{{0, 0.08}}},
                   .assets = {{.spot = 100,
                               .dividend = {{{0, 0.04}}},
                               .vol = {{{0, 0.2}}},
                               .foreign_rate = 0.05,
                               .fx_covariance = 0.03}},
                   .is_quanto = true,
                   .fx_fixed = 1.5};
  expect_within(price_of(trade), 5.3280339, 0.003);
  EXPECT_NEAR(dated_closed_form(trade.contract()).value_or(0), 5.3280339, 1e-6);
  const Greeks greeks = greeks_for(trade);
  expect_within(greeks.assets[0].delta, 0.57384, 1e-4, 1e-5);
  expect_within(greeks.assets[0].vega, 38.520, 1e-2, 1e-3);
  expect_within(greeks.rho, -0.5 * 5.3280339, 1e-3, 1e-6);

  // A variance that stays at its mean.
  trade.model = AnyModel(Heston{1, 0.04, 0, 0});
  expect_within(price_of(trade), 5.3280339, 0.003);
}

/// Henderson and Wojakowski (2002): it is a put at the money on the fixings from today on, with the rate and
/// the yield swapped.
TEST(Dated, AnAverageStrikeMirrorsAFixedOne) {
  for (const u32 fixings : {12U, 0U}) {
    const Contract mirror{{.is_call = false,
                           .fixings = fixings,
                           .spot = 100,
                           .strike = 100,
                           .maturity = fixings == 0 ? 1 : 11.0 / 12,
                           .rate = 0.02,
                           .dividend = 0.05,
                           .vol = 0.3},
                          "mirror",
                          arithmetic,
                          AnyModel(BlackScholes{})};
    const Measured put = solve(make_flat_path_solver, method_of(1 << 15), mirror).estimate.price;
    expect_alike(price_of({.product = AnyProduct(Asian{{}, false, true}), .strike = 0, .fixings = fixings}),
                 put.times(std::exp(-0.02 * (1 - mirror.maturity))));
  }
}

TEST(Dated, CashDividendsAgreeWithFiniteDifferences) {
  for (const std::vector<Point>& cash :
       {std::vector<Point>{{0, 2}, {0.3, 3}, {0.8, 3}}, {{0.5, 70}}, {{1, 5}}}) {
    const Trade trade = with_cash({.is_call = false, .strike = 90}, cash);
    const double truth = surfaces::with_cash_drops(Outlook(trade.setting, 0), {1, 90, 0.3}, true);
    expect_within(price_of(trade), std::exp(-0.05) * truth, 0.005, 0.002);
  }
}

TEST(Dated, AFixingOnAnExDateSeesThePriceAfterTheDrop) {
  // In doubles, this ex-date is just after the fixing.
  Trade trade = with_cash({.product = arithmetic, .strike = 0}, {{0.1 + 0.2, 10}});
  trade.setting.dates = {0.2, 0.3, 0.4, 1};
  trade.setting.rate = trade.asset().dividend = {};
  trade.asset().vol = {};
  EXPECT_NEAR(price_of(trade).value, (100 + 3 * 90) / 4.0, 1e-7);
}

TEST(Dated, AContinuousBarrierSeesADrop) {
  for (const double time : {0.1, 1.0}) {
    Trade trade = with_cash({.product = barrier(95, false, 2), .strike = 80}, {{time, 9}});
    trade.asset().vol = {};
    EXPECT_NEAR(price_of(trade).value, 2 * std::exp(-0.05 * time), 1e-7);
  }
}

TEST(Dated, ABarrierThatWasHitIsThePlainOptionOrNothing) {
  const double plain = std::exp(-0.05) * surfaces::black_call(100 * std::exp(0.03), 100, 0.3);
  for (const bool knocks_in : {false, true}) {
    Contract row = Trade{.product = AnyProduct(Barrier{{}, 80, 1, knocks_in, true, 3})}.contract();
    expect_within(solve(make_dated_solver, method_of(1 << 15), row).estimate.price, knocks_in ? plain : 0,
                  0.01);
    row.setting = nullptr;
    expect_within(solve(make_flat_path_solver, method_of(1 << 15), row).estimate.price, knocks_in ? plain : 0,
                  0.01);
    EXPECT_NEAR(flat_closed_form(row).value_or(-1), knocks_in ? plain : 0, 1e-9);
  }
}

TEST(Dated, InAndOutSumToThePlainOption) {
  std::mt19937_64 random(13);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  const auto between = [&](double low, double high) {
    return low + (high - low) * uniform(static_cast<u32>(random()));
  };
  for (int draw = 0; draw < 12; ++draw) {
    SCOPED_TRACE(draw);
    Trade trade{
        .model = std::array{AnyModel(BlackScholes{}), heston, merton}.at(static_cast<std::size_t>(draw % 3)),
        .is_call = draw % 4 < 2,
        .strike = between(85, 115),
        .maturity = draw == 5 ? 1.0 / 365 : between(0.2, 2)};
    trade.setting.rate = {{{0.5, between(-0.02, 0.05)}, {2, between(-0.02, 0.05)}}};
    trade.asset().cash = {{between(0, trade.maturity), between(0, 5)}, {trade.maturity, 1}};
    const Method method = method_of(1 << 13);
    const Measured plain = price_of(trade, method);
    if (draw % 2 == 0) trade.setting.dates = {0.3 * trade.maturity, 0.7 * trade.maturity};
    const double level = between(75, 130);
    trade.product = barrier(level, true);
    const Measured in = price_of(trade, method);
    trade.product = barrier(level, false);
    expect_alike(in.plus(price_of(trade, method)), plain);
  }
}

TEST(Dated, AFlatRowHasTheFlatEnginesFigures) {
  const AnyProduct lookback{Lookback{{}, 95, -1, true}};
  for (const AnyModel& model : {AnyModel(BlackScholes{}), heston, merton}) {
    for (const auto& [product, fixings] : std::vector<std::pair<AnyProduct, u32>>{
             {arithmetic, 0}, {barrier(125, false, 2), 6}, {barrier(90, false, 2), 0}, {lookback, 0}}) {
      SCOPED_TRACE(testing::Message() << model.place() << ' ' << product.place() << ' ' << fixings);
      Contract row = Trade{.product = product, .model = model, .fixings = fixings}.contract();
      const Method method = method_of(1 << 13, false, true);
      const Solved dated = solve(make_dated_solver, method, row);
      row.setting = nullptr;
      const Solved flat = solve(make_flat_path_solver, method, row);
      expect_alike(dated.estimate.price, flat.estimate.price);
      expect_alike(dated.greeks.assets[0].delta, flat.greeks.assets[0].delta);
      expect_alike(dated.greeks.assets[0].gamma, flat.greeks.assets[0].gamma);
      expect_alike(dated.greeks.assets[0].vega, flat.greeks.assets[0].vega);
      expect_alike(dated.greeks.theta, flat.greeks.theta);
      expect_alike(dated.greeks.rho, flat.greeks.rho);
    }
  }
}

/// A central difference of value(trade), as `move` changes the trade.
template <class Value, class Move>
double slope_of_moves(const Trade& trade, double step, const Value& value, const Move& move) {
  Trade higher = trade;
  Trade lower = trade;
  move(higher, step);
  move(lower, -step);
  return (value(higher) - value(lower)) / (2 * step);
}

void move_spot(Trade& trade, double step) { trade.asset().spot += step; }

TEST(Dated, EachPassGivesTheSlopeByItsOwnPoint) {
  Trade trade = on_curves({.product = geometric, .maturity = 1.5});
  trade.setting.dates = {0.4, 0.9, 1.3};
  const auto exact = [](const Trade& moved) { return dated_closed_form(moved.contract()).value_or(NAN); };
  const Greeks by_points = greeks_for(trade, {Pass::risk, {Bump::vol, 2}, {Bump::rate, 3}});
  expect_within(
      by_points.assets[0].vega,
      slope_of_moves(trade, 1e-4, exact, [](Trade& t, double by) { t.asset().vol.points[2].value += by; }),
      0.02);
  expect_within(
      by_points.rho,
      slope_of_moves(trade, 1e-4, exact, [](Trade& t, double by) { t.setting.rate.points[3].value += by; }),
      0.02);
  expect_within(greeks_for(trade, {Pass::risk, {}, {Bump::dividend, 1}}).assets[0].dividend,
                slope_of_moves(trade, 1e-4, exact,
                               [](Trade& t, double by) { t.asset().dividend.points[1].value += by; }),
                0.02);

  // As time passes, forward rates and variances keep their dates.
  const auto pass_time = [](Trade& moved, double years) {
    moved.maturity -= years;
    for (double& date : moved.setting.dates) date -= years;
    const auto age = [years]<int Power>(Curve<Power>& curve) {
      const Curve<Power> old = curve;
      for (Point& point : curve.points) {
        const double mean = (old.total(point.time) - old.forward(0) * years) / (point.time - years);
        point = {point.time - years, Power == 1 ? mean : std::sqrt(mean)};
      }
    };
    age(moved.setting.rate);
    age(moved.asset().dividend);
    age(moved.asset().vol);
  };
  expect_within(greeks_for(trade).theta, slope_of_moves(trade, 1e-4, exact, pass_time), 0.01);
}

TEST(Dated, GreeksPassThroughCashDividends) {
  // The first may take the whole price, and the last leaves no leg to blur.
  const Trade trade = with_cash({.is_call = false, .strike = 40}, {{0.5, 60}, {1, 2}});
  const auto exact = [](const Trade& moved) {
    return std::exp(-0.05) * surfaces::with_cash_drops(Outlook(moved.setting, 0), {1, 40, 0.3}, true);
  };
  const auto delta = [&](const Trade& moved) { return slope_of_moves(moved, 0.5, exact, move_spot); };
  const Greeks greeks = greeks_for(trade);
  expect_within(greeks.assets[0].delta, delta(trade), 0.002, 2e-4);
  expect_within(greeks.assets[0].gamma, slope_of_moves(trade, 0.5, delta, move_spot), 5e-4, 2e-5);
  expect_within(greeks_for(trade, {Pass::risk, {}, {Bump::cash, 0}}).assets[0].dividend,
                slope_of_moves(trade, 0.5, exact, [](Trade& t, double by) { t.asset().cash[0].value += by; }),
                0.002, 2e-4);
}

TEST(Dated, GreeksOfJumpsAndExtremesMatchBumpedPrices) {
  const AnyProduct lookback{Lookback{{}, 110, 1, true}};
  for (const auto& [product, fixings] : std::vector<std::pair<AnyProduct, u32>>{
           {barrier(85, false, 2), 4}, {barrier(85, false), 0}, {lookback, 4}}) {
    SCOPED_TRACE(testing::Message() << product.place() << ' ' << fixings);
    const Trade trade = with_cash(
        on_curves({.product = product, .is_call = !product.is<Lookback>(), .strike = 75, .fixings = fixings}),
        {{0.5, 12}, {1, 6}});
    const auto price = [](const Trade& moved) { return price_of(moved, method_of(1 << 18)).value; };
    const auto delta = [](const Trade& moved) {
      return greeks_for(moved, {}, 1 << 17).assets[0].delta.value;
    };
    const Greeks greeks = greeks_for(trade, {}, 1 << 17);
    expect_within(greeks.assets[0].delta, slope_of_moves(trade, 2, price, move_spot), 0.003, 0.005);
    expect_within(greeks.assets[0].gamma, slope_of_moves(trade, 2, delta, move_spot), 0.001, 5e-4);
  }
}

TEST(Dated, ARarePayoffIsTilted) {
  Trade trade = on_curves({.product = geometric, .strike = 220, .fixings = 6});
  const double truth = dated_closed_form(trade.contract()).value_or(NAN);
  EXPECT_LT(truth, 1e-3);
  expect_within(price_of(trade, method_of(1 << 14, false)), truth, 0.03 * truth);
}

TEST(Dated, ATargetStopsTheStagesAndAThinnedPassTakesFewerPaths) {
  const Contract row = on_curves({.product = arithmetic, .fixings = 4}).contract();
  Method method = method_of(1 << 20, false);
  method.target_error = 0.05;
  const Solved stopped = solve(make_dated_solver, method, row);
  EXPECT_LE(stopped.estimate.price.std_error, 0.05);
  EXPECT_LT(stopped.steps, 4 << 18);
  EXPECT_EQ(
      solve(make_dated_solver, method_of(1 << 16, false, true), row, {.purpose = Pass::risk, .thinning = 4})
          .steps,
      4 << 14);
}

Trade under_local_vol(Trade trade) {
  const auto vol_at = [](double maturity, double strike) {
    return surfaces::Ssvi{}.implied_vol(maturity, std::log(strike / 100) - 0.03 * maturity);
  };
  std::vector<VolQuote> quotes;
  for (const double maturity : {0.25, 0.5, 1.0}) {
    for (const double strike : {50, 60, 70, 80, 90, 100, 110, 120, 135, 150})
      quotes.push_back({maturity, strike, vol_at(maturity, strike)});
  }
  trade.model = AnyModel(LocalVol{});
  trade.setting = surfaces::with_quotes(trade.setting, quotes);
  trade.asset().vol = {{{0, vol_at(trade.maturity, trade.strike)}}};
  return trade;
}

TEST(Dated, LocalVolRepricesAQuoteAndItsGreeksAreThoseOfThatQuote) {
  constexpr int own_quote = 14;
  const Trade trade = under_local_vol({.strike = 90, .maturity = 0.5});
  const auto exact = [](const Trade& moved) {
    const Asset& asset = moved.setting.assets[0];
    const double rate = moved.setting.rate.points[0].value;
    return std::exp(-rate / 2) * surfaces::black_call(asset.spot * std::exp((rate - 0.02) / 2), 90,
                                                      asset.vol.points[0].value * std::sqrt(0.5));
  };
  const auto delta = [&](const Trade& moved) { return slope_of_moves(moved, 0.01, exact, move_spot); };
  const double vega =
      slope_of_moves(trade, 1e-4, exact, [](Trade& t, double by) { t.asset().vol.points[0].value += by; });
  const Solved solved = solve(make_dated_solver, method_of(1 << 13, true, true), trade.contract());
  expect_within(solved.estimate.price, exact(trade), 0.04);
  expect_within(solved.greeks.assets[0].delta, delta(trade), 0.006);
  expect_within(solved.greeks.assets[0].gamma, slope_of_moves(trade, 0.01, delta, move_spot), 0.002);
  expect_within(solved.greeks.assets[0].vega, vega, 0.6);
  expect_within(
      solved.greeks.rho,
      slope_of_moves(trade, 1e-4, exact, [](Trade& t, double by) { t.setting.rate.points[0].value += by; }),
      0.4);
  expect_within(greeks_for(trade, {Pass::risk, {Bump::vol, own_quote}, {}}, 1 << 14).assets[0].vega, vega, 3);
  expect_within(greeks_for(trade, {Pass::risk, {Bump::vol, own_quote - 10}, {}}, 1 << 14).assets[0].vega, 0,
                3);
}

TEST(Dated, ALocalVolBarrierAgreesWithFiniteDifferences) {
  const Trade trade = under_local_vol({.product = barrier(130, false)});
  const double truth =
      surfaces::knock_out_under(*shared_local_vols(trade.setting, 0), Outlook(trade.setting, 0), 10, 130, 1,
                                [](double price) { return std::max(price - 100, 0.0); });
  expect_within(price_of(trade), truth, 0.04, 0.005);
}

TEST(Dated, AScenarioKeepsToThePricesPaths) {
  for (const AnyModel& model : {AnyModel(BlackScholes{}), heston, merton}) {
    const Contract row = with_cash({.product = barrier(85, false), .model = model}, {{0.5, 2}}).contract();
    const Method method = method_of(1 << 12, false, true);
    EXPECT_NEAR(solve(make_dated_solver, method, row, {.purpose = Pass::scenario}).estimate.price.value,
                solve(make_dated_solver, method, row).estimate.price.value, 1e-9);
  }
}

}  // namespace
}  // namespace furrow::jobs::price::dated_test
