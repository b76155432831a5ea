#include "price/market/black.hpp"

#include "price/quick_math.hpp"

namespace furrow::jobs::price {
namespace {

/// The chance of a normal above x.
double chance_above(double x) {
  const double tail = exp(-x * x / 2) * quick::scaled_normal_tail(::fabs(x));
  return x < 0 ? 1 - tail : tail;
}

/// Newton's method on the value's logarithm, which is concave: it closes in from below.
double deviation_for(double value, double strike, double start) {
  constexpr int most_steps = 50;
  constexpr double last_step = 1e-7;  // Each step squares the error.
  const double moneyness = log(strike);
  double deviation = start;
  for (int count = 0; count < most_steps; ++count) {
    const double d1 = deviation / 2 - moneyness / deviation;
    const double now = time_value(strike, deviation);
    const double step = log(value / now) * now * sqrt(2 * pi) * exp(d1 * d1 / 2);
    deviation = std::clamp(deviation + step, deviation / 2, 2 * deviation);
    if (::fabs(step) < last_step * deviation) break;
  }
  return deviation;
}

}  // namespace

double time_value(double strike, double deviation) {
  const double d1 = deviation / 2 - log(strike) / deviation;
  const double d2 = d1 - deviation;
  return strike < 1 ? strike * chance_above(d2) - chance_above(d1)
                    : chance_above(-d1) - strike * chance_above(-d2);
}

CashVols::CashVols(const Outlook& outlook, double maturity) : forward_(outlook.forward(maturity)) {
  const double carried = outlook.carried(maturity);
  spot_ = outlook.spot() * exp(carried) / forward_;
  const auto add = [&](double time, double amount) {
    if (time == 0 || time > maturity) return;
    amounts_.push_back(amount * exp(carried - outlook.carried(time)) / forward_);
    times_.push_back(time);
  };
  const Asset& asset = outlook.asset();
  for (std::size_t place = 0; place < asset.cash.size() + asset.later_cash.size(); ++place)
    add(dividend_at(asset, place).time, outlook.cash(place));
  times_.push_back(maturity);
}

// In units of the asset without its drops, the call pays the spot less a sum of lognormals: one for each
// dividend, and one for the strike. Given the normal along which that sum grows fastest where it meets the
// spot, the sum is all but known, and Curran's (1994) bound is all but exact.
double CashVols::unfloored_value(double strike, double vol, bool is_put) const {
  constexpr int rounds = 5;  // The bound is stationary in both the normal and its boundary.
  const std::size_t count = times_.size();
  const auto amount = [&](std::size_t term) { return term < amounts_.size() ? amounts_[term] : strike; };
  std::vector<double> terms(count);  // At the boundary.
  std::vector<double> loadings(count);
  for (std::size_t term = 0; term < count; ++term) terms[term] = amount(term);
  double boundary = 0;
  for (int round = 0; round < rounds; ++round) {
    double later = 0;
    for (const double term : terms) later += term;
    double covariance = 0;
    double variance = 0;
    for (std::size_t term = 0; term < count; ++term) {
      covariance += later * (times_[term] - (term == 0 ? 0 : times_[term - 1]));
      later -= terms[term];
      loadings[term] = covariance;
      variance += terms[term] * covariance;
    }
    double sum = 0;
    double slope = 0;
    const double scale = vol / sqrt(variance);
    for (std::size_t term = 0; term < count; ++term) {
      loadings[term] *= scale;
      terms[term] = amount(term) * exp(loadings[term] * (boundary - loadings[term] / 2));
      sum += terms[term];
      slope += terms[term] * loadings[term];
    }
    boundary -= log(sum / spot_) * sum / slope;
  }
  const double sign = is_put ? 1 : -1;
  double value = -spot_ * chance_above(sign * boundary);
  for (std::size_t term = 0; term < count; ++term)
    value += amount(term) * chance_above(sign * (boundary - loadings[term]));
  return sign * value;
}

double CashVols::black_deviation(double strike, double vol) const {
  constexpr double worthless = 1e-100;
  constexpr double most_of_bound = 0.99;
  const double deviation = vol * sqrt(times_.back());
  if (!has_dividends()) return deviation;
  const double plain = time_value(strike, deviation);
  if (plain < worthless) return deviation;
  double value = unfloored_value(strike, vol, strike < 1);
  if (strike < 1) {
    // A price that stops at 0 leaves the calls as they are, and takes the put of strike 0 from every put. No
    // vol on this forward gives both, so the puts take over from the calls within a deviation below it.
    const double depth = lesser(-log(strike) / deviation, 1.0);
    const double share = depth * depth * depth * (10 - depth * (15 - 6 * depth));
    const double ruin = unfloored_value(0, vol, true);
    if (ruin > 0) value -= share * ruin;
  }
  if (!(value > plain)) return deviation;
  return deviation_for(lesser(value, greater(plain, most_of_bound * lesser(strike, 1.0))), strike, deviation);
}

}  // namespace furrow::jobs::price
