// What a book and a market become, before anything is priced.
#include "price/book/book.hpp"

#include <gtest/gtest.h>

#include "price/market/surface.hpp"

namespace furrow::jobs::price {
namespace {

using Figures = std::vector<double>;

/// Valued on 2027-01-01.
std::vector<Contract> contracts_in(const std::string& book, const std::string& market = "") {
  Options::Given given{{"book", {"book.csv"}}, {"valuation-date", {"2027-01-01"}}};
  Options::Files files{{"book", {"book.csv", book}}};
  if (!market.empty()) {
    given["market"] = {"market.csv"};
    files["market"] = {"market.csv", "underlying,quote,maturity,strike,value\n" + market};
  }
  Options options(book_options(), given, files);
  return book_of(options, Method()).contracts;
}

/// Times and values, in turn.
Figures figures_of(const std::vector<Point>& points) {
  Figures figures;
  for (const Point& point : points) figures.insert(figures.end(), {point.time, point.value});
  return figures;
}

template <class Figure>
Figures of_assets(const Contract& contract, const Figure& figure) {
  Figures figures;
  for (const Asset& asset : contract.setting->assets) figures.push_back(std::invoke(figure, asset));
  return figures;
}

TEST(Book, ARowHasASettingOnlyIfItsTermsCannotSayAll) {
  const auto rows = contracts_in(
      "type,spot,strike,maturity,rate,vol,exercise,cash_dividends,underlying\n"
      "put,100,100,1,0.04,0.2,american,,\n"
      "put,100,100,1,0.04,0.2,,-0.1:2 0.5:0 1.5:2,\n"
      "put,100,100,1,0.04,0.2,,0.5:2,\n"
      "put,100,100,1,0.04,0.2,,,SPX Index\n");
  EXPECT_EQ(rows[0].exercises, Terms::american);
  EXPECT_FALSE(rows[0].setting);
  EXPECT_FALSE(rows[1].setting);
  EXPECT_TRUE(rows[2].setting);
  EXPECT_EQ(rows[3].setting->assets[0].name, "SPX Index");
}

TEST(Book, CashDividendsCountFromTodayToMaturity) {
  const Contract row = contracts_in(
      "type,spot,strike,expiry,rate,vol,cash_dividends\n"
      "put,100,100,2028-01-01,0.04,0.2,2028-01-02:5 2028-01-01:4 73d:3 2027-01-01:2 2026-12-31:1\n")[0];
  EXPECT_EQ(figures_of(row.setting->assets[0].cash), (Figures{0, 2, 0.2, 3, 1, 4}));
  EXPECT_EQ(row.setting->assets[0].spot, 100);
  EXPECT_EQ(row.spot, 98);
}

TEST(Book, OneFigureStandsForAllAssets) {
  const auto rows = contracts_in(
      "product,type,spot,strike,maturity,rate,dividend,vol,correlation,cash_dividends\n"
      "basket,call,100 50 20 10,40,1,0.04,0.01,0.1 0.2 0.3 0.4,0.5,0.5:1\n"
      "spread,call,100 105,-5,1,0.04,0.01 0.02,0.2,-0.5,| 0.25:2 0.5:3\n");
  EXPECT_EQ(of_assets(rows[0], &Asset::spot), (Figures{100, 50, 20, 10}));
  EXPECT_EQ(of_assets(rows[0], &Asset::weight), Figures(4, 0.25));
  EXPECT_EQ(of_assets(rows[0], [](const Asset& one) { return one.dividend.mean(1); }), Figures(4, 0.01));
  EXPECT_EQ(of_assets(rows[0], [](const Asset& one) { return one.vol.points[0].value; }),
            (Figures{0.1, 0.2, 0.3, 0.4}));
  EXPECT_EQ(rows[0].setting->correlations, Figures(6, 0.5));
  EXPECT_EQ(of_assets(rows[1], &Asset::weight), (Figures{1, -1}));
  EXPECT_TRUE(rows[1].setting->assets[0].cash.empty());
  EXPECT_EQ(figures_of(rows[1].setting->assets[1].cash), (Figures{0.25, 2, 0.5, 3}));
}

TEST(Book, HestonAndQuantoColumnsListAFigureForEachAsset) {
  const Contract row = contracts_in(
      "product,model,type,spot,strike,maturity,rate,correlation,heston_v0,heston_kappa,heston_theta,heston_"
      "xi,"
      "heston_rho,foreign_rate,fx_vol,fx_correlation,fx_fixed\n"
      "best-of,heston,call,100 90,100,1,0.04,0,0.25 0.0625,2,0.04,0.5,-0.5 -0.7,0.01 0.02,0.125,0.5 -1,2\n")
      [0];
  EXPECT_EQ(of_assets(row, [](const Asset& one) { return one.vol.points[0].value; }), (Figures{0.5, 0.25}));
  EXPECT_EQ(of_assets(row, [](const Asset& one) { return one.heston.rho; }), (Figures{-0.5, -0.7}));
  EXPECT_EQ(of_assets(row, &Asset::foreign_rate), (Figures{0.01, 0.02}));
  EXPECT_EQ(of_assets(row, &Asset::fx_covariance), (Figures{0.0625, -0.125}));
  EXPECT_EQ(row.setting->fx_fixed, 2);
}

TEST(Book, CorrelationsThatMissByTheirRoundingAreMadeSound) {
  const auto rows = contracts_in(
      "product,type,spot,strike,maturity,rate,vol,correlation\n"
      "best-of,call,1 1 1,1,1,0,0.2,1\n"
      "best-of,call,1 1 1,1,1,0,0.2,0.707107 0.707107 0\n");
  EXPECT_EQ(rows[0].setting->correlations, Figures(3, 1.0));
  const Figures& near = rows[1].setting->correlations;
  EXPECT_NEAR(near[0], 0.707107, 1e-5);
  EXPECT_GE(1 - near[0] * near[0] - near[1] * near[1], 0);  // The determinant.
}

TEST(Book, PastObservationsAreDroppedWithTheirLevels) {
  const Contract row = contracts_in(
      "product,spot,initial,rate,vol,notional,observation_dates,autocall_level,coupon,coupon_barrier\n"
      "autocall,100,80,0.04,0.2,1000,2026-07-01 2027-03-15 2028-01-01,110% 100% 90%,2%,70%\n")[0];
  EXPECT_EQ(row.maturity, 1);
  EXPECT_EQ(row.setting->dates, (Figures{0.2, 1}));
  EXPECT_EQ(row.setting->autocall_levels, (Figures{1, 0.9}));
  EXPECT_EQ(row.setting->assets[0].weight, 1 / 80.0);
  EXPECT_EQ(row.product.as<Autocall>().put_strike, 1);
  EXPECT_EQ(row.product.as<Autocall>().knock_in, 0);
}

TEST(Book, AnAsiansPastDatesAreItsPastFixings) {
  const auto rows = contracts_in(
      "product,average,type,spot,strike,maturity,rate,vol,fixing_dates,past_fixings,past_average\n"
      "asian,arithmetic,put,100,,1,0,0.2,2026-11-01 2026-12-01 2027-01-01 2027-03-15,,97\n"
      "asian,arithmetic,put,100,100,1,0,0.2,2026-11-01 2026-12-01 2027-01-01 2027-03-15,3,97\n"
      "asian,arithmetic,put,100,100,1,0,0.2,2026-11-01 2026-12-01,,97\n");
  EXPECT_TRUE(rows[0].product.as<Asian>().is_floating);
  EXPECT_EQ(rows[0].setting->past_fixings, 2);
  EXPECT_EQ(rows[0].setting->dates, (Figures{0, 0.2}));
  EXPECT_EQ(rows[1].setting->dates, Figures{0.2});
  EXPECT_EQ(rows[2].product.as<CashDigital>().cash, 3);
}

TEST(Book, APositionIsSignedOnce) {
  const auto rows = contracts_in(
      "type,spot,strike,maturity,rate,vol,quantity,multiplier,side\n"
      "put,1,1,1,0,0.2,3,100,long\nput,1,1,1,0,0.2,3,100,Sell\nput,1,1,1,0,0.2,-3,100,short\n"
      "put,1,1,1,0,0.2,-3,,\nput,1,1,1,0,0.2,1,,\n");
  Figures positions;
  for (const Contract& row : rows) positions.push_back(row.position);
  EXPECT_EQ(positions, (Figures{300, -300, -300, -3, 1}));
}

const std::string two_underlyings =
    ",rate,,,0.03\nA,spot,,,100\nB,spot,,,50\nB,vol,,,0.3\nB A,correlation,,,0.4\n"
    "A,cash_dividend,0.25,,1\nA,cash_dividend,0.75,,2\n"
    "A,vol,0.5,90,0.26\nA,vol,0.5,100,0.24\nA,vol,0.5,110,0.23\n"
    "A,vol,1,90,0.26\nA,vol,1,100,0.25\nA,vol,1,110,0.24\n";

TEST(MarketFile, ARowsOwnCellWins) {
  const auto rows = contracts_in(
      "underlying,type,strike,maturity,spot,rate,vol,cash_dividends\n"
      "a,call,90,0.5,,,,\nA,call,90,0.5,101,0.05,0.4,none\n",
      two_underlyings);
  EXPECT_EQ((Figures{rows[0].spot, rows[0].rate}), (Figures{100, 0.03}));
  EXPECT_NEAR(rows[0].vol, 0.26, 1e-12);
  EXPECT_EQ(figures_of(rows[0].setting->assets[0].cash), (Figures{0.25, 1}));
  EXPECT_EQ(figures_of(rows[0].setting->assets[0].later_cash), (Figures{0.75, 2}));
  EXPECT_EQ((Figures{rows[1].spot, rows[1].rate, rows[1].vol}), (Figures{101, 0.05, 0.4}));
  EXPECT_TRUE(rows[1].setting->assets[0].cash.empty());
  EXPECT_FALSE(rows[1].setting->assets[0].surface);
}

TEST(MarketFile, OnASurfaceAllButCallsAndPutsTakeLocalVol) {
  const auto rows = contracts_in(
      "underlying,product,model,type,exercise,strike,maturity\n"
      "A,,,put,american,110,1\nA,asset-digital,,put,,110,1\nA,asset-digital,black-scholes,put,,110,1\n"
      "B,asset-digital,,put,,110,1\nA B,worst-of,,put,,50,1\n",
      two_underlyings);
  std::vector<bool> is_local(rows.size());
  std::transform(rows.begin(), rows.end(), is_local.begin(),
                 [](const Contract& row) { return row.model.is<LocalVol>(); });
  EXPECT_EQ(is_local, (std::vector{false, true, false, false, true}));
  EXPECT_NEAR(rows[2].vol, 0.24, 1e-12);
  EXPECT_EQ(rows[0].setting->assets[0].surface, rows[4].setting->assets[0].surface);
  EXPECT_EQ(rows[4].setting->correlations, Figures{0.4});
}

}  // namespace
}  // namespace furrow::jobs::price
