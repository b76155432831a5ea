#include "price/black_scholes.hpp"

#include "furrow/math.hpp"

namespace furrow::jobs::price {

double normal_cdf(double x) {
  constexpr double series_limit = 3;
  constexpr double underflow_limit = 37.5;
  constexpr int terms = 50;  // Both expansions have converged by then, on their side of the limit.
  const double size = std::fabs(x);
  if (size > underflow_limit) return x < 0 ? 0 : 1;
  const double density = exp(-x * x / 2) / sqrt(2 * pi);

  if (size < series_limit) {
    double sum = 1;  // 1 + x²/3 + x⁴/(3·5) + ...
    for (int term = terms; term > 0; --term) sum = 1 + sum * (x * x / (2 * term + 1));
    return 0.5 + density * x * sum;
  }
  double fraction = size;  // Laplace's x + 1/(x + 2/(x + ...))
  for (int term = terms; term > 0; --term) fraction = size + term / fraction;
  return x < 0 ? density / fraction : 1 - density / fraction;
}

double black_scholes(const Contract& contract) {
  const double sign = contract.is_call ? 1 : -1;
  const double asset = contract.spot * exp(-contract.dividend * contract.maturity);
  const double cash = contract.strike * exp(-contract.rate * contract.maturity);
  const double deviation = contract.vol * sqrt(contract.maturity);
  if (deviation == 0 || cash == 0) return greater(0.0, sign * (asset - cash));
  const double d1 = log(asset / cash) / deviation + deviation / 2;
  return greater(0.0, sign * (asset * normal_cdf(sign * d1) - cash * normal_cdf(sign * (d1 - deviation))));
}

}  // namespace furrow::jobs::price
