#include <gtest/gtest.h>

#include <thread>

#include "unit/surfaces.hpp"

namespace surfaces {
namespace {

/// The most by which the table misses Black's price of a quote, less `vol_doubt` times its vega.
double worst_miss(const Setting& market, double vol_doubt = 0) {
  const Outlook outlook(market, 0);
  const Surface& surface = *market.assets[0].surface;
  const LocalVols table = local_vols(outlook);
  EXPECT_EQ(surface.arbitrage(outlook), "");
  EXPECT_EQ(table.fault, "");
  const std::vector<double> calls = calls_under(table, outlook, surface.quotes());
  double worst = 0;
  for (std::size_t place = 0; place < calls.size(); ++place) {
    const VolQuote quote = surface.quotes()[place];
    const auto black = [&](double vol) {
      return black_call(outlook.forward(quote.maturity), quote.strike, vol * std::sqrt(quote.maturity));
    };
    const double miss =
        std::max(black(quote.vol - vol_doubt) - calls[place], calls[place] - black(quote.vol + vol_doubt));
    if (!(miss <= worst)) worst = std::isnan(miss) ? HUGE_VAL : miss;
  }
  return worst;
}

Setting with_rounded_quotes(const Setting& market, double tick) {
  std::vector<VolQuote> quotes = market.assets[0].surface->quotes();
  for (VolQuote& quote : quotes) quote.vol = std::round(quote.vol / tick) * tick;
  return with_quotes(market, quotes);
}

TEST(LocalVols, OfAFlatSurfaceAreFlat) {
  for (const auto& quotes :
       {std::vector<VolQuote>{{1, 100, 0.3}},
        {{0.01, 90, 0.3}, {0.01, 95, 0.3}, {0.01, 99, 0.3}, {0.01, 104, 0.3}, {5, 70, 0.3}}}) {
    const Setting market = with_quotes(market_of(0.05, 0.02), quotes);
    for (const double vol : local_vols(Outlook(market, 0)).vols) ASSERT_NEAR(vol, 0.3, 1e-8);
  }
}

TEST(LocalVols, OfASurfaceWithNoSmileAreTheForwardVols) {
  const Setting market = with_quotes(market_of(0.05, 0), {{0.5, 90, 0.3}, {0.5, 110, 0.3}, {2, 100, 0.2}});
  const LocalVols table = local_vols(Outlook(market, 0));
  for (const double moneyness : {-9.0, -0.3, 0.0, 0.4, 9.0}) {
    for (const auto& [time, vol] :
         {Point{0, 0.3}, {0.49, 0.3}, {0.5, std::sqrt(0.035 / 1.5)}, {2, 0.2}, {50, 0.2}})
      EXPECT_NEAR(table.row_at(time).vol(moneyness), vol, 1e-8) << time << " " << moneyness;
  }
}

TEST(LocalVols, RowsChangeAtTheTimesThatTheTableGives) {
  const Setting market = reference_market();
  const LocalVols table = local_vols(Outlook(market, 0));
  std::size_t row = 0;
  for (const double time : table.changes_until(100)) {
    EXPECT_EQ(table.row_number(std::nextafter(time, 0.0)), row);
    EXPECT_EQ(table.row_number(time), ++row);
  }
  EXPECT_EQ((row + 1) * LocalVols::columns, table.vols.size());
}

TEST(LocalVols, ARowIsLinearBetweenItsColumnsAndFlatBeyond) {
  std::vector<double> squares;
  for (double column = 0; squares.size() < VolRow::columns; ++column) squares.push_back(column * column);
  const VolRow row{squares.data(), -1, 4};
  EXPECT_EQ(row.vol(-0.4375), 5.25);
  EXPECT_EQ(row.slope(-0.4375), 20);
  EXPECT_EQ(row.vol(-1e300), 0);
  EXPECT_EQ(row.vol(1e300), squares.back());
  EXPECT_EQ(row.slope(-2.0), 0);
  EXPECT_EQ(row.slope(1e3), 0);
}

TEST(LocalVols, RepriceTheReferenceMarket) { EXPECT_LT(worst_miss(reference_market()), 0.0005); }

// The expected prices are the reference book's, under the formula's exact local vol.
TEST(LocalVols, GiveTheReferenceBarriers) {
  const Setting market = reference_market();
  const Outlook outlook(market, 0);
  const LocalVols table = local_vols(outlook);
  const auto call = [](double price) { return std::max(price - 100, 0.0); };
  const auto put = [](double price) { return std::max(100 - price, 0.0); };
  EXPECT_NEAR(knock_out_under(table, outlook, 85, 400, 1, call), 8.22740, 0.005);
  EXPECT_NEAR(knock_out_under(table, outlook, 5, 130, 1, call), 5.17431, 0.005);
  const double forward = outlook.forward(2);
  const double plain_put =
      std::exp(-0.06) * (black_call(forward, 100, 0.22180739 * std::sqrt(2)) - forward + 100);
  EXPECT_NEAR(plain_put - knock_out_under(table, outlook, 70, 500, 2, put), 8.80589, 0.005);
}

TEST(LocalVols, RepriceSparseAndRaggedSurfacesUnderCurves) {
  for (unsigned seed = 0; seed < 25; ++seed)
    EXPECT_LT(worst_miss(Draws(seed).ragged_market()), 0.005) << seed;
}

TEST(LocalVols, RepriceASteepSkewFromADayToTenYears) {
  const Ssvi steep{.vol = 0.2, .rho = -0.9, .eta = 1.05};
  std::vector<VolQuote> quotes;
  for (const double maturity : {1 / 365.0, 0.1, 1.0, 10.0}) {
    for (int step = -8; step <= 4; ++step) {
      const double moneyness = 0.08 * step * std::sqrt(maturity);
      quotes.push_back({maturity, 100 * std::exp(moneyness), steep.implied_vol(maturity, moneyness)});
    }
  }
  EXPECT_LT(worst_miss(with_quotes(market_of(0, 0), quotes), 1e-4), 0.001);
}

TEST(LocalVols, RepriceRoundedQuotesWithinTheirRounding) {
  for (const double tick : {1e-4, 1e-3})
    EXPECT_LT(worst_miss(with_rounded_quotes(reference_market(), tick), tick / 2), 0.001) << tick;
}

TEST(LocalVols, DoNotSwingWithTheRoundingOfCloseStrikes) {
  std::vector<VolQuote> quotes;
  for (const double maturity : {0.5, 1.0, 2.0}) {
    for (int strike = 50; strike <= 150; ++strike)
      quotes.push_back({maturity, 1.0 * strike, Ssvi{}.implied_vol(maturity, std::log(strike / 100.0))});
  }
  const Setting exact = with_quotes(market_of(0, 0), quotes);
  const Setting rounded = with_rounded_quotes(exact, 1e-3);
  EXPECT_LT(worst_miss(rounded, 8e-4), 0.001);
  const LocalVols smooth = local_vols(Outlook(exact, 0));
  const LocalVols rough = local_vols(Outlook(rounded, 0));
  for (int step = -40; step <= 30; ++step)
    EXPECT_NEAR(rough.row_at(1.5).vol(0.01 * step) / smooth.row_at(1.5).vol(0.01 * step), 1, 0.15) << step;
}

TEST(LocalVols, RepriceQuotesWhoseSplineHasAnArbitrageThatTheyHaveNot) {
  const std::vector<VolQuote> kinked{
      {1, 50, 0.29}, {1, 85, 0.285}, {1, 95, 0.235}, {1, 105, 0.19}, {1, 130, 0.19}};
  // The first maturity's wing runs into the second's quotes.
  const std::vector<VolQuote> crossed{
      {0.9, 95, 0.23}, {0.9, 100, 0.2}, {1, 60, 0.3}, {1, 80, 0.28}, {1, 100, 0.21}};
  const Setting market = market_of(0, 0);
  const auto call = [&](const std::vector<VolQuote>& quotes, double maturity, double strike) {
    return black_call(
        100, strike, Surface(quotes).implied_vol(Outlook(market, 0), maturity, strike) * std::sqrt(maturity));
  };
  ASSERT_LT(call(kinked, 1, 84) - 2 * call(kinked, 1, 85) + call(kinked, 1, 86), 0);
  ASSERT_LT(call(crossed, 1, 60), call(crossed, 0.9, 60));
  // Where the density all but vanishes, the local vol changes fast within a row.
  EXPECT_LT(worst_miss(with_quotes(market, kinked), quote_rounding), 0.001);
  EXPECT_LT(worst_miss(with_quotes(market, crossed), 2e-4), 0.001);
}

TEST(LocalVols, NameTheQuotesThatTheyCannotReprice) {
  const Setting market = with_quotes(market_of(0, 0), {{1, 100, 0.3}, {2, 100, 0.2}});
  EXPECT_EQ(local_vols(Outlook(market, 0)).fault,
            "no local vol reprices the vol 0.2 (maturity 2, strike 100) together with the quotes nearby");
}

/// In vol, for the option that is out of the money, against finite differences on a price that drops.
double worst_miss_with_cash(const Setting& market, const std::vector<VolQuote>& options) {
  const Outlook outlook(market, 0);
  const LocalVols table = local_vols(outlook);
  EXPECT_EQ(market.assets[0].surface->arbitrage(outlook) + table.fault, "");
  const std::vector<double> calls = calls_under(table, outlook, options);
  double worst = 0;
  for (std::size_t place = 0; place < calls.size(); ++place) {
    const auto [maturity, strike, vol] = options[place];
    const double forward = outlook.forward(maturity);
    const double vega = (black_call(forward, strike, (vol + 1e-4) * std::sqrt(maturity)) -
                         black_call(forward, strike, vol * std::sqrt(maturity))) /
                        1e-4;
    const double value = calls[place] - std::max(forward - strike, 0.0);
    const double miss = std::abs(value - with_cash_drops(outlook, options[place], strike < forward));
    worst = std::max(miss / std::max(vega, 1.0), worst);
  }
  return worst;
}

TEST(LocalVols, RepriceQuotesOfAPriceThatDropsByItsCashDividends) {
  Setting market = reference_market();
  market.assets[0].cash = {{0, 1}, {0.05, 2}, {0.5, 4}, {1.2, 4}, {1.7, 1}, {2.4, 5}};
  EXPECT_LT(worst_miss_with_cash(market, market.assets[0].surface->quotes()), 2e-4);
}

TEST(LocalVols, HaveADividendsWholeEffectSoonAfterItsExDate) {
  const Setting market = with_quotes(market_of(0.03, 0, {{1.4, 5}}), {{1, 100, 0.3}, {2, 100, 0.3}});
  EXPECT_LT(worst_miss_with_cash(market, {{1.45, 70, 0.3}, {1.45, 100, 0.3}, {1.45, 130, 0.3}}), 2e-4);
}

// Quotes stay at their strikes, so a quoted call's slopes are Black's at its own vol.
TEST(LocalVols, SlopesGiveBlacksGreeksOfAQuote) {
  constexpr double step = 1e-4;
  for (unsigned seed = 0; seed < 6; ++seed) {
    const Setting market = Draws(seed).ragged_market();
    const std::vector<VolQuote>& quotes = market.assets[0].surface->quotes();
    for (const Bump bump :
         {Bump{Bump::spot}, Bump{Bump::rate, 1}, Bump{Bump::dividend}, Bump{Bump::vol}, Bump{Bump::vol, 1}}) {
      const auto slopes = shared_local_vol_slopes(market, 0, bump);
      std::vector<double> misses(quotes.size());
      for (const double size : {step, -step}) {
        LocalVols table = *shared_local_vols(market, 0);
        for (std::size_t at = 0; at < table.vols.size(); ++at) table.vols[at] += size * slopes->vols[at];
        const Outlook outlook(market, 0, bump.by(size));
        const std::vector<VolQuote> moved = market.assets[0].surface->quotes(outlook.bump());
        const std::vector<double> calls = calls_under(table, outlook, moved);
        for (std::size_t at = 0; at < moved.size(); ++at) {
          const auto [maturity, strike, vol] = moved[at];
          misses[at] +=
              (calls[at] - black_call(outlook.forward(maturity), strike, vol * std::sqrt(maturity))) /
              (2 * size);
        }
      }
      // Of Greeks that are about 50.
      for (const double miss : misses)
        EXPECT_NEAR(miss, 0, 0.3) << seed << " " << static_cast<int>(bump.what);
    }
  }
}

TEST(LocalVols, AreSharedByThreadsAndByEqualMarketsAlone) {
  const Setting market = reference_market();
  std::array<std::shared_ptr<const LocalVols>, 3> tables;
  {
    std::vector<std::jthread> threads;
    threads.reserve(tables.size());
    for (auto& table : tables)
      threads.emplace_back([&table] { table = shared_local_vols(reference_market(), 0); });
  }
  for (const auto& table : tables) EXPECT_EQ(table, shared_local_vols(market, 0));
  std::array others{market, market, market, market, market, with_rounded_quotes(market, 1e-4)};
  others[0].assets[0].spot = 101;
  others[1].rate.points[0].value = 0.04;
  others[2].assets[0].dividend.points[0].value = 0.02;
  others[3].assets[0].cash = {{0.3, 1}};
  others[4].is_quanto = true;
  for (const Setting& other : others)
    EXPECT_EQ(shared_local_vols(other, 0)->vols, local_vols(Outlook(other, 0)).vols);
}

}  // namespace
}  // namespace surfaces
