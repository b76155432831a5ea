#include <gtest/gtest.h>

#include "unit/surfaces.hpp"

namespace surfaces {
namespace {

std::string arbitrage_in(std::vector<VolQuote> quotes, const Setting& market = market_of(0, 0)) {
  return Surface(std::move(quotes)).arbitrage(Outlook(market, 0));
}

TEST(Surface, GivesBackEachQuoteInWhateverOrderTheyCame) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    const Setting market = Draws(seed).ragged_market();
    const Surface& surface = *market.assets[0].surface;
    const Surface reversed({surface.quotes().rbegin(), surface.quotes().rend()});
    EXPECT_EQ(reversed.hash(), surface.hash());
    for (const VolQuote& quote : surface.quotes())
      EXPECT_NEAR(reversed.implied_vol(Outlook(market, 0), quote.maturity, quote.strike), quote.vol, 1e-14);
  }
}

TEST(Surface, IsCloseToTheFormulaBetweenItsQuotes) {
  const auto formula = [](double maturity, double strike) {
    return Ssvi{}.implied_vol(maturity, std::log(strike / 100) - 0.02 * maturity);
  };
  const Setting market = reference_market();
  std::vector<VolQuote> quotes = market.assets[0].surface->quotes();
  for (VolQuote& quote : quotes) quote.vol = formula(quote.maturity, quote.strike);
  const Surface surface(quotes);
  for (const double maturity : {0.35, 0.6, 1.0, 1.2, 2.5}) {
    for (const double strike : {75.0, 92.0, 103.0, 127.0})
      EXPECT_NEAR(surface.implied_vol(Outlook(market, 0), maturity, strike), formula(maturity, strike),
                  maturity == 1 ? 5e-5 : 2e-3);
  }
}

TEST(Surface, IsLinearInVarianceAtOneForwardMoneynessAndFlatOutsideItsMaturities) {
  const Setting market = market_of(0.1, 0);
  const Outlook outlook(market, 0);
  const auto strike = [](double maturity) { return 90 * std::exp(0.1 * maturity); };
  const Surface surface({{1, strike(1), 0.3}, {1, 130, 0.2}, {3, strike(3), 0.25}, {3, 160, 0.2}});
  EXPECT_NEAR(surface.implied_vol(outlook, 1.5, strike(1.5)), std::sqrt((0.75 * 0.09 + 0.25 * 0.1875) / 1.5),
              1e-12);
  for (const double maturity : {0.0, 0.2})
    EXPECT_NEAR(surface.implied_vol(outlook, maturity, strike(maturity)), 0.3, 1e-12);
  EXPECT_NEAR(surface.implied_vol(outlook, 7, strike(7)), 0.25, 1e-12);
}

TEST(Surface, WeightsAreTheSlopesOfTheVolByEachQuote) {
  constexpr double step = 1e-7;
  for (unsigned seed = 0; seed < 30; ++seed) {
    Draws draws(seed);
    const Setting market = draws.ragged_market();
    const Surface& surface = *market.assets[0].surface;
    for (int count = 0; count < 5; ++count) {
      const double maturity = draws.between(0.01, 4);
      const double strike = 100 * std::exp(draws.between(-1, 1));
      const std::vector<double> weights = surface.weights(Outlook(market, 0), maturity, strike);
      for (int quote = 0; quote < std::ssize(weights); ++quote) {
        const auto vol = [&](double size) {
          return surface.implied_vol(Outlook(market, 0, {Bump::vol, quote, size}), maturity, strike);
        };
        ASSERT_NEAR(weights[static_cast<std::size_t>(quote)], (vol(step) - vol(-step)) / (2 * step), 1e-5)
            << seed;
      }
    }
  }
}

TEST(Surface, DoesNotMagnifyTheRoundingOfTwoStrikesThatAllButCoincide) {
  constexpr double step = 1e-7;
  const Setting market = market_of(0, 0);
  const Outlook outlook(market, 0);
  const std::vector<VolQuote> even{
      {1, 80, 0.26}, {1, 90, 0.23}, {1, 100, 0.2}, {1, 110, 0.18}, {1, 120, 0.17}};
  for (const VolQuote& extra : {VolQuote{1, 100.02, 0.201},
                                {1, 79.99, 0.259},
                                {1, 119.9, 0.171},
                                {1, std::nextafter(100.0, 200), 0.2}}) {
    std::vector<VolQuote> quotes = even;
    quotes.push_back(extra);
    const Surface surface(quotes);
    EXPECT_NEAR(surface.implied_vol(outlook, 1, extra.strike), extra.vol, 1e-9);
    for (const double strike : {75.0, 85.0, 95.0, 100.01, 104.0, 115.0, 125.0}) {
      EXPECT_NEAR(surface.implied_vol(outlook, 1, strike), Surface(even).implied_vol(outlook, 1, strike),
                  0.002);
      const std::vector<double> weights = surface.weights(outlook, 1, strike);
      for (int quote = 0; quote < std::ssize(weights); ++quote) {
        const double rise = surface.implied_vol(Outlook(market, 0, {Bump::vol, quote, step}), 1, strike) -
                            surface.implied_vol(outlook, 1, strike);
        EXPECT_NEAR(weights[static_cast<std::size_t>(quote)], rise / step, 1e-5);
      }
    }
  }
}

TEST(Surface, WingsAllowNoArbitrage) {
  // A falling call wing, and later maturities with too few strikes to show any skew.
  const Setting market = market_of(0, 0);
  const Outlook outlook(market, 0);
  const Surface surface(
      {{0.5, 80, 0.3}, {0.5, 100, 0.22}, {0.5, 110, 0.18}, {1, 100, 0.22}, {2, 95, 0.22}, {2, 105, 0.22}});
  const auto call = [&](double maturity, double strike) {
    return black_call(100, strike, surface.implied_vol(outlook, maturity, strike) * std::sqrt(maturity));
  };
  for (const double maturity : {0.5, 1.0, 2.0}) {
    for (int strike = 10; strike < 250; ++strike) {
      ASSERT_GT(call(maturity, strike - 1) - 2 * call(maturity, strike) + call(maturity, strike + 1), -1e-12);
      ASSERT_GT(call(maturity, strike), call(maturity / 2, strike) - 1e-12) << maturity << " " << strike;
    }
  }
}

TEST(Surface, NamesTheQuotesOfEachKindOfArbitrage) {
  EXPECT_EQ(arbitrage_in({{1, 80, 0.2}, {1, 90, 0.2}, {1, 100, 0.24}, {1, 110, 0.2}, {2, 100, 0.3}}),
            "the vols 0.2 (maturity 1, strike 90), 0.24 (maturity 1, strike 100) and 0.2 (maturity 1, strike "
            "110) allow a butterfly arbitrage");
  EXPECT_EQ(
      arbitrage_in({{1, 100, 0.2}, {1, 105, 0.3}}),
      "the vols 0.2 (maturity 1, strike 100) and 0.3 (maturity 1, strike 105) allow a call-spread arbitrage");
  EXPECT_EQ(
      arbitrage_in({{1, 95, 0.3}, {1, 100, 0.2}}),
      "the vols 0.3 (maturity 1, strike 95) and 0.2 (maturity 1, strike 100) allow a put-spread arbitrage");
  EXPECT_EQ(
      arbitrage_in({{1, 100, 0.3}, {1.5, 200, 0.3}, {2, 100, 0.2}}),
      "the vols 0.3 (maturity 1, strike 100) and 0.2 (maturity 2, strike 100) allow a calendar arbitrage");
}

TEST(Surface, ComparesMaturitiesAtOneForwardMoneyness) {
  EXPECT_NE(arbitrage_in({{1, 100, 0.2}, {2, 100, 0.12}}), "");
  // With a rate, the later call is further in the money.
  EXPECT_EQ(arbitrage_in({{1, 100, 0.2}, {2, 100, 0.12}}, market_of(0.1, 0)), "");
  EXPECT_NE(arbitrage_in({{1, 100 * std::exp(0.1), 0.2}, {2, 100 * std::exp(0.2), 0.12}}, market_of(0.1, 0)),
            "");
}

TEST(Surface, FindsAnyOneWrongQuoteNearTheMoney) {
  const Setting market = reference_market();
  const Surface& surface = *market.assets[0].surface;
  EXPECT_EQ(surface.arbitrage(Outlook(market, 0)), "");
  for (int place = 0; place < std::ssize(surface.quotes()); ++place) {
    const VolQuote quote = surface.quotes()[static_cast<std::size_t>(place)];
    if (quote.strike < 95 || quote.strike > 105) continue;
    std::ostringstream name;
    name << "(maturity " << quote.maturity << ", strike " << quote.strike << ")";
    for (const double size : {-0.1, 0.1}) {
      const std::string text = surface.arbitrage(Outlook(market, 0, {Bump::vol, place, size}));
      EXPECT_NE(text.find(name.str()), std::string::npos) << name.str() << ": " << text;
    }
  }
}

TEST(Surface, ForgivesWhatRoundingExplainsAndNoMore) {
  EXPECT_EQ(arbitrage_in({{1, 99.5, 0.2}, {1, 100, 0.201}, {1, 100.5, 0.2}}), "");
  EXPECT_NE(arbitrage_in({{1, 99.5, 0.2}, {1, 100, 0.202}, {1, 100.5, 0.2}}), "");
}

}  // namespace
}  // namespace surfaces
