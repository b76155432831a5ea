#include "price/lognormal.hpp"

namespace furrow::jobs::price {
namespace {

constexpr double series_limit = 3;
constexpr int terms = 50;  // Both expansions have converged by then, on their side of the limit.
constexpr double underflow_power = -700;

/// e^power times the chance of a normal above `size`, by Laplace's fraction x + 1/(x + 2/(x + ...)).
double scaled_tail(double power, double size) {
  if (power - size * size / 2 < underflow_power) return 0;
  double fraction = size;
  for (int term = terms; term > 0; --term) fraction = size + term / fraction;
  return exp(power - size * size / 2) / sqrt(2 * pi) / fraction;
}

}  // namespace

double normal_cdf(double x) {
  if (x <= -series_limit) return scaled_tail(0, -x);
  if (x >= series_limit) return 1 - scaled_tail(0, x);
  double sum = 1;  // 1 + x²/3 + x⁴/(3·5) + ...
  for (int term = terms; term > 0; --term) sum = 1 + sum * (x * x / (2 * term + 1));
  return 0.5 + exp(-x * x / 2) / sqrt(2 * pi) * x * sum;
}

double exp_times_cdf(double power, double x) {
  return x <= -series_limit ? scaled_tail(power, -x) : exp(power) * normal_cdf(x);
}

Legs lognormal_legs(const Terms& terms, double asset, double deviation) {
  const double discount = discount_of(terms);
  const double cash = terms.strike * discount;
  const double sign = terms.sign();
  if (deviation == 0 || cash == 0 || asset < 1e-250 * cash)
    return sign * (asset - cash) > 0 ? Legs{asset, discount} : Legs{0, 0};
  const double d1 = log_of_moderate(lesser(asset / cash, 1e300)) / deviation + deviation / 2;
  return {asset * normal_cdf(sign * d1), discount * normal_cdf(sign * (d1 - deviation))};
}

}  // namespace furrow::jobs::price
