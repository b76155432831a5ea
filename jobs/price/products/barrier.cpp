#include "price/products/barrier.hpp"

namespace furrow::jobs::price {

/// No path can both end in the money and leave the option in force.
bool Barrier::is_worthless(const Terms& terms) const {
  if (rebate != 0) return false;
  if (!terms.is_call && terms.strike == 0) return true;
  const bool strike_is_beyond = terms.sign() * (terms.strike - level) >= 0;
  return strike_is_beyond && (knocks_in ? terms.fixings == 1 && side == terms.sign() : side != terms.sign());
}

Goal Barrier::goal(const Terms& terms) const {
  const double barrier = -terms.above(level);
  const double strike = -terms.above(terms.strike);
  if (!knocks_in) {
    // A rebate is paid on paths that go the barrier's way, and the option may pay on others.
    const bool pays_rebate_alone = side != terms.sign() && terms.sign() * (strike - barrier) >= 0;
    if (rebate != 0) return pays_rebate_alone ? Goal{Goal::touches, -side, barrier} : Goal{};
    return {Goal::ends_past, terms.sign(),
            terms.sign() * greater(terms.sign() * strike, side == terms.sign() ? side * barrier : -HUGE_VAL)};
  }
  if (rebate != 0) return {};
  const bool strike_is_beyond = terms.sign() * (strike - barrier) > 0;
  if (is_past(terms) || (side != terms.sign() && strike_is_beyond))
    return {Goal::ends_past, terms.sign(), strike};
  return {strike_is_beyond ? Goal::touches_and_returns : Goal::touches, -side, barrier, strike};
}

Course Barrier::prepare(const Terms& terms, const Market& market, BarrierTerms& payoff) const {
  // The sign must say which side the spot is on, whatever the logarithm's rounding.
  const double gap = greater(std::fabs(terms.above(level)), 4 * Sharp::least_move);
  const std::optional<Legs> legs =
      market.wants_control && market.model.steps_per_year == 0 ? market.legs() : std::nullopt;
  payoff = {FinalPayoff::vanilla(terms),
            (is_past(terms) ? -side : side) * gap,
            side,
            rebate,
            knocks_in,
            legs.has_value()};
  return {.watching = terms.fixings == 0 ? Course::through_bridges : Course::on_dates,
          .goal = goal(terms),
          .control_mean = legs ? legs->vanilla(terms) / discount_of(terms) : forward_of(terms),
          .is_bounded = !terms.is_call || (side < 0 && !knocks_in),
          .is_below_price = terms.is_call && rebate == 0,
          .largest_amount = rebate,
          .jump = greater(terms.sign() * (level - terms.strike), 0.0) + rebate,
          .jump_level = level,
          .room = gap};
}

/// Reiner and Rubinstein's formulas (1991).
std::optional<double> Barrier::closed_form(const Terms& terms, const Market& market) const {
  if (was_hit) return knocks_in ? European::closed_form(terms, market) : 0.0;
  if (is_hit(terms) && !knocks_in) return rebate;
  if (is_hit(terms) || terms.maturity == 0) {
    if (!is_hit(terms) && knocks_in) return rebate;
    const std::optional<Legs> legs = market.legs();
    return legs ? std::optional(legs->vanilla(terms)) : std::nullopt;
  }
  if (terms.fixings != 0 || !market.is_black_scholes) return std::nullopt;

  const double vol = greater(terms.vol, least_formula_vol);
  const double deviation = vol * sqrt(terms.maturity);
  const double drift = (terms.rate - terms.dividend) / (vol * vol) - 0.5;
  const double gap = log_of_moderate(level / terms.spot);
  const double sign = terms.sign();
  const double cash = terms.strike * discount_of(terms);
  const auto d1 = [&](double log_ratio) { return log_ratio / deviation + (1 + drift) * deviation; };
  // The option's legs where the price ends past e^bound times the spot: of all paths, and of their mirror
  // images.
  const auto direct = [&](double bound) {
    return sign * (asset_of(terms) * normal_cdf(sign * d1(-bound)) -
                   cash * normal_cdf(sign * (d1(-bound) - deviation)));
  };
  const auto mirrored = [&](double bound) {
    const double d = d1(2 * gap - bound);
    return sign * (asset_of(terms) * exp_times_cdf(2 * (drift + 1) * gap, side * d) -
                   cash * exp_times_cdf(2 * drift * gap, side * (d - deviation)));
  };

  const double strike = log_of_moderate(greater(terms.strike / terms.spot, 1e-300));
  const bool strike_is_beyond = sign * (strike - gap) > 0;
  double if_hit = 0;
  if (side == sign) {
    if_hit = strike_is_beyond ? mirrored(strike) : direct(strike) - direct(gap) + mirrored(gap);
  } else {
    if_hit = strike_is_beyond ? direct(strike) : direct(gap) - mirrored(strike) + mirrored(gap);
  }
  if (knocks_in) {
    const double never_hit = normal_cdf(side * (d1(-gap) - deviation)) -
                             exp_times_cdf(2 * drift * gap, side * (d1(gap) - deviation));
    return greater(0.0, if_hit + rebate * discount_of(terms) * never_hit);
  }
  const double if_not_hit = greater(0.0, direct(strike) - if_hit);
  if (rebate == 0) return if_not_hit;

  const double twice_rate = 2 * terms.rate / (vol * vol);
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
