#include "price/products/lookback.hpp"

namespace furrow::jobs::price {

Course Lookback::prepare(const Terms& terms, LookbackTerms& payoff) const {
  const bool is_bridged = terms.fixings == 0 && terms.maturity > 0;
  const double fixed_level = is_floating ? extreme : side * greater(side * extreme, side * terms.strike);
  const bool level_is_spot = (is_bridged || terms.fixes_today()) && side * (terms.spot - fixed_level) > 0;
  const double level = level_is_spot ? terms.spot : fixed_level;
  payoff = {level, terms.above(level), terms.strike, side, level_is_spot, is_floating};
  return {.watching = is_bridged ? Course::through_bridges : Course::on_dates,
          .pivot = is_floating ? 0 : side * (level - terms.strike),
          .goal = is_floating ? Goal{} : Goal{Goal::touches, side, -payoff.above_level},
          .control_mean = forward_of(terms),
          .is_bounded = side < 0 && !is_floating,
          .is_settled = level == 0,
          .is_linear = level_is_spot,
          .largest_amount = extreme,
          .room = std::fabs(payoff.above_level)};
}

/// Goldman, Sosin and Gatto (1979), and Conze and Viswanathan (1991).
std::optional<double> Lookback::closed_form(const Terms& terms, const Market& market) const {
  if (terms.fixings != 0 || !market.is_black_scholes) return std::nullopt;
  Terms beyond = terms;  // An option on what the extreme may yet gain.
  beyond.is_call = side > 0;
  beyond.strike = side * greater(side * extreme, side * terms.spot);
  if (!is_floating) beyond.strike = side * greater(side * beyond.strike, side * terms.strike);
  const double against = is_floating ? asset_of(terms) : discount_of(terms) * terms.strike;
  const double so_far = side * (discount_of(terms) * beyond.strike - against) + black_scholes(beyond);
  if (terms.maturity == 0 || beyond.strike == 0) return so_far;

  const double vol = greater(terms.vol, least_formula_vol);
  const double deviation = vol * sqrt(terms.maturity);
  const double gap = log_of_moderate(beyond.strike / terms.spot);
  const auto overshoot = [&](double carry) {
    const double power = 2 * carry / (vol * vol);
    const double d1 = -gap / deviation + (power + 1) * deviation / 2;
    return side *
           (exp_times_cdf(carry * terms.maturity, side * d1) -
            exp_times_cdf(power * gap, side * (d1 - power * deviation))) /
           power;
  };
  // The formula is 0/0 without carry, so near there it is interpolated.
  const double carry = terms.rate - terms.dividend;
  const double least = 1e-5 * vol / sqrt(terms.maturity);
  const double share = (carry / least + 1) / 2;
  return so_far + terms.spot * discount_of(terms) *
                      (std::fabs(carry) >= least
                           ? overshoot(carry)
                           : share * overshoot(least) + (1 - share) * overshoot(-least));
}

}  // namespace furrow::jobs::price
