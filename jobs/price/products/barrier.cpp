#include "price/products/barrier.hpp"

namespace furrow::jobs::price {

/// Reiner and Rubinstein's formulas (1991).
std::optional<double> Barrier::closed_form(const Contract& contract, const Market& market) const {
  if (is_hit(contract) && knocks_in == 0) return rebate;
  if (is_hit(contract) || contract.maturity == 0) {
    if (!is_hit(contract) && knocks_in != 0) return rebate;
    const std::optional<Legs> legs = market.legs();
    return legs ? std::optional(legs->vanilla(contract)) : std::nullopt;
  }
  if (contract.fixings != 0 || !market.is_black_scholes) return std::nullopt;

  const double vol = greater(contract.vol, least_formula_vol);
  const double deviation = vol * sqrt(contract.maturity);
  const double drift = (contract.rate - contract.dividend) / (vol * vol) - 0.5;
  const double gap = log_of_moderate(level / contract.spot);
  const double sign = contract.sign();
  const double cash = contract.strike * discount_of(contract);
  const auto d1 = [&](double log_ratio) { return log_ratio / deviation + (1 + drift) * deviation; };
  // The option's legs where the price ends past e^bound times the spot: of all paths, and of their mirror
  // images.
  const auto direct = [&](double bound) {
    return sign * (asset_of(contract) * normal_cdf(sign * d1(-bound)) -
                   cash * normal_cdf(sign * (d1(-bound) - deviation)));
  };
  const auto mirrored = [&](double bound) {
    const double d = d1(2 * gap - bound);
    return sign * (asset_of(contract) * exp_times_cdf(2 * (drift + 1) * gap, side * d) -
                   cash * exp_times_cdf(2 * drift * gap, side * (d - deviation)));
  };

  const double strike = log_of_moderate(greater(contract.strike / contract.spot, 1e-300));
  const bool strike_is_beyond = sign * (strike - gap) > 0;
  double if_hit = 0;
  if (side == sign) {
    if_hit = strike_is_beyond ? mirrored(strike) : direct(strike) - direct(gap) + mirrored(gap);
  } else {
    if_hit = strike_is_beyond ? direct(strike) : direct(gap) - mirrored(strike) + mirrored(gap);
  }
  if (knocks_in != 0) {
    const double never_hit = normal_cdf(side * (d1(-gap) - deviation)) -
                             exp_times_cdf(2 * drift * gap, side * (d1(gap) - deviation));
    return greater(0.0, if_hit + rebate * discount_of(contract) * never_hit);
  }
  const double if_not_hit = greater(0.0, direct(strike) - if_hit);
  if (rebate == 0) return if_not_hit;

  const double twice_rate = 2 * contract.rate / (vol * vol);
  if (drift * drift + twice_rate < 0) return std::nullopt;
  // The powers are drift ± root. One of them is a difference of large numbers, and is found from their
  // product.
  const double root = std::copysign(sqrt(drift * drift + twice_rate), drift);
  const double small_power = root == 0 ? drift : -twice_rate / (drift + root);
  return if_not_hit +
         rebate * (exp_times_cdf((drift + root) * gap, side * (gap / deviation + root * deviation)) +
                   exp_times_cdf(small_power * gap, side * (gap / deviation - root * deviation)));
}

}  // namespace furrow::jobs::price
