// Surfaces made by formula, and prices under a table of local vols by finite differences.
#pragma once

#include <cmath>
#include <functional>
#include <random>

#include "price/market/dupire.hpp"

namespace surfaces {

using namespace furrow::jobs::price;

/// Gatheral and Jacquier's (2014) smile, for the total variance `theta` at the forward.
inline double ssvi_variance(double theta, double rho, double phi, double moneyness) {
  const double x = phi * moneyness;
  return theta / 2 * (1 + rho * x + std::sqrt((x + rho) * (x + rho) + 1 - rho * rho));
}

/// It has no arbitrage if eta (1 + |rho|) <= 2.
struct Ssvi {
  double vol = 0.2;
  double rho = -0.6;
  double eta = 1;

  [[nodiscard]] double implied_vol(double maturity, double moneyness) const {
    const double theta = vol * vol * maturity;
    return std::sqrt(ssvi_variance(theta, rho, eta / std::sqrt(theta * (1 + theta)), moneyness) / maturity);
  }
};

inline Setting market_of(double rate, double dividend, std::vector<Point> cash = {}) {
  return {.rate = {{{0, rate}}},
          .assets = {{.spot = 100, .dividend = {{{0, dividend}}}, .cash = std::move(cash)}}};
}

inline Setting with_quotes(Setting setting, std::vector<VolQuote> quotes) {
  setting.assets[0].surface = std::make_shared<Surface>(std::move(quotes));
  return setting;
}

/// The quotes of the reference books' market.csv, to 1e-8.
inline Setting reference_market() {
  std::vector<VolQuote> quotes;
  for (const auto& [maturity, phi] : {Point{0.1, 7.59825165},
                                      {0.25, 6.33433802},
                                      {0.5, 5.13239351},
                                      {0.75, 4.40797994},
                                      {1, 3.90935015},
                                      {1.5, 3.248653},
                                      {2, 2.81800919},
                                      {3, 2.2713951}}) {
    for (const double strike : {40, 50, 60, 70, 80, 90, 95, 100, 105, 110, 120, 135, 150, 180}) {
      const double variance = ssvi_variance((0.04 + 0.003 * maturity) * maturity, -0.6, phi,
                                            std::log(strike / 100) - 0.02 * maturity);
      quotes.push_back({maturity, strike, std::sqrt(variance / maturity)});
    }
  }
  return with_quotes(market_of(0.03, 0.01), quotes);
}

class Draws {
 public:
  explicit Draws(unsigned seed) : generator_(seed) {}

  double between(double low, double high) {
    return low + (high - low) * static_cast<double>(generator_()) * 0x1p-32;
  }

  /// With curves, and from one to eight strikes of its own at each maturity.
  Setting ragged_market() {
    Setting market = market_of(0, 0);
    market.rate.points = {{0.3, between(-0.01, 0.06)}, {2, between(0, 0.06)}};
    market.assets[0].dividend.points = {{1, between(0, 0.04)}, {4, between(0, 0.04)}};
    const Ssvi formula{between(0.1, 0.4), between(-0.8, 0.2), between(0.2, 1.1)};
    std::vector<VolQuote> quotes;
    for (double maturity = between(0.02, 0.2); maturity < 4;) {
      const int count = static_cast<int>(between(1, 9));
      const double lowest = between(-3, 0);
      const double gap = (between(0.5, 2.5) - lowest) / count;
      for (int at = 0; at < count; ++at) {
        const double moneyness =
            (lowest + gap * (at + between(0.2, 0.8))) * formula.vol * std::sqrt(maturity);
        quotes.push_back({maturity, Outlook(market, 0).forward(maturity) * std::exp(moneyness),
                          formula.implied_vol(maturity, moneyness)});
      }
      maturity *= between(1.2, 4);
    }
    return with_quotes(market, quotes);
  }

 private:
  std::mt19937 generator_;
};

/// Undiscounted.
inline double black_call(double forward, double strike, double deviation) {
  const double d1 = std::log(forward / strike) / deviation + deviation / 2;
  return (forward * std::erfc(-d1 / std::sqrt(2)) - strike * std::erfc((deviation - d1) / std::sqrt(2))) / 2;
}

/// Values at some prices, which stay as they are at the first and the last.
struct Values {
  std::vector<double> prices;
  std::vector<double> values;

  /// A step of dv/dt = vol² price² v'' / 2 + carry price v', half implicit or wholly.
  void step(double time, double carry, double implicit, const std::function<double(std::size_t)>& vol_at) {
    std::vector<double> ups(prices.size());
    std::vector<double> next = values;
    for (std::size_t at = 1; at + 1 < prices.size(); ++at) {
      const double below = 1 - prices[at - 1] / prices[at];
      const double above = prices[at + 1] / prices[at] - 1;
      const double vol = vol_at(at);
      const double down = time * (vol * vol - carry * above) / (below * (below + above));
      const double up = time * (vol * vol + carry * below) / (above * (below + above));
      const double change = down * (values[at - 1] - values[at]) + up * (values[at + 1] - values[at]);
      const double pivot = 1 + implicit * (down + up - down * ups[at - 1]);
      ups[at] = implicit * up / pivot;
      next[at] = (values[at] + (1 - implicit) * change + implicit * down * next[at - 1]) / pivot;
    }
    for (std::size_t at = prices.size() - 1; at-- > 1;) next[at] += ups[at] * next[at + 1];
    values = next;
  }

  [[nodiscard]] double at(double price) const {
    const auto next = std::upper_bound(prices.begin() + 2, prices.end() - 2, price) - prices.begin();
    const auto first = static_cast<std::size_t>(next - 2);
    double sum = 0;
    for (std::size_t own = first; own < first + 4; ++own) {
      double weight = 1;
      for (std::size_t other = first; other < first + 4; ++other) {
        if (other != own) weight *= (price - prices[other]) / (prices[own] - prices[other]);
      }
      sum += weight * values[own];
    }
    return sum;
  }
};

/// The undiscounted call of each, by Dupire's forward equation. Their maturities ascend.
inline std::vector<double> calls_under(const LocalVols& table, const Outlook& outlook,
                                       const std::vector<VolQuote>& options) {
  constexpr int half = 700;
  constexpr int steps = 4;
  std::vector<double> moneyness;
  Values calls;
  for (int node = -half; node <= half; ++node) {
    moneyness.push_back(0.05 * std::sinh(6.0 * node / half));
    calls.prices.push_back(std::exp(moneyness.back()));
    calls.values.push_back(std::max(1 - calls.prices.back(), 0.0));
  }
  std::vector<double> prices;
  double now = 0;
  for (const VolQuote& option : options) {
    std::vector<double> ends = table.changes_until(option.maturity);
    ends.push_back(option.maturity);
    for (const double end : ends) {
      if (end <= now) continue;
      const VolRow row = table.row_at(now);
      for (int step = 0; step < steps; ++step)
        calls.step((end - now) / steps, 0, now == 0 ? 1 : 0.5,
                   [&](std::size_t at) { return row.vol(moneyness[at]); });
      now = end;
    }
    prices.push_back(outlook.forward(now) * calls.at(option.strike / outlook.forward(now)));
  }
  return prices;
}

/// The undiscounted option, under one vol, on a price that drops by each cash dividend but not below 0.
inline double with_cash_drops(const Outlook& outlook, const VolQuote& option, bool is_put) {
  constexpr int nodes = 600;
  constexpr int steps = 24;
  const double scale = option.strike * option.vol * std::sqrt(option.maturity) / 2;
  const double lowest = std::asinh(-option.strike / scale);
  // The strike lies midway between two nodes.
  const double spacing = -lowest / (std::floor(-lowest * nodes / (7 - lowest)) + 0.5);
  Values grid;
  for (int node = 0; node <= nodes; ++node) {
    grid.prices.push_back(option.strike + scale * std::sinh(lowest + node * spacing));
    grid.values.push_back(std::max((is_put ? -1 : 1) * (grid.prices.back() - option.strike), 0.0));
  }
  double now = option.maturity;
  const auto back_to = [&](double time) {
    const auto vol = [&](std::size_t) { return option.vol; };
    const double step = (now - time) / steps;
    const double carry = now > time ? (outlook.carried(now) - outlook.carried(time)) / (now - time) : 0;
    for (int part = 0; part < 4; ++part) grid.step(step / 4, carry, 1, vol);
    for (int count = 1; count < steps; ++count) grid.step(step, carry, 0.5, vol);
    now = time;
  };
  const std::vector<Point> latest_first(outlook.asset().cash.rbegin(), outlook.asset().cash.rend());
  for (const Point& paid : latest_first) {
    if (paid.time > option.maturity || paid.time == 0) continue;
    back_to(paid.time);
    const Values after = grid;
    for (std::size_t node = 0; node < grid.prices.size(); ++node)
      grid.values[node] = after.at(std::max(grid.prices[node] - paid.value, 0.0));
  }
  back_to(0);
  return grid.at(outlook.spot());
}

/// Today's value of an option that is lost when the price leaves the range.
inline double knock_out_under(const LocalVols& table, const Outlook& outlook, double low, double high,
                              double maturity, const std::function<double(double)>& payoff) {
  constexpr int nodes = 1500;
  constexpr int steps = 8;
  Values grid;
  for (int node = 0; node <= nodes; ++node) {
    grid.prices.push_back(low * std::pow(high / low, 1.0 * node / nodes));
    grid.values.push_back(node == 0 || node == nodes ? 0 : payoff(grid.prices.back()));
  }
  std::vector<double> times = table.changes_until(maturity);
  times.insert(times.begin(), 0);
  times.push_back(maturity);
  for (std::size_t next = times.size() - 1; next > 0; --next) {
    const double start = times[next - 1];
    const VolRow row = table.row_at(start);
    const bool is_first = next + 1 == times.size();
    const int count = is_first ? 8 * steps : steps;
    const double step = (times[next] - start) / count;
    for (int left = count; left > 0; --left) {
      const double forward = outlook.forward(start + (left - 0.5) * step);
      grid.step(step, outlook.carry_at(start), is_first && left > count - 4 ? 1 : 0.5,
                [&](std::size_t at) { return row.vol(std::log(grid.prices[at] / forward)); });
    }
  }
  return std::exp(-outlook.interest(maturity)) * grid.at(outlook.spot());
}

}  // namespace surfaces
