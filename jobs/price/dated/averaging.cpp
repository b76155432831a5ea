#include "price/dated/averaging.hpp"

namespace furrow::jobs::price {
namespace {

/// The mean payoff of a call or a put on a lognormal price.
double lognormal_payoff(bool is_call, double mean, double strike, double variance) {
  const Terms terms{.is_call = is_call, .strike = strike};
  return lognormal_legs(terms, mean, sqrt(greater(variance, 0.0))).vanilla(terms);
}

}  // namespace

Averaging::Averaging(const Calendar& calendar)
    : calendar_(calendar),
      asian_(calendar.contract().product.as<Asian>()),
      is_continuous_(calendar.contract().fixings == 0 && calendar.setting().past_fixings == 0) {
  if (is_continuous_) return;
  const double past = calendar.setting().past_fixings;
  each_share_ = 1 / (past + calendar.contract().fixings);
  past_share_ = past * each_share_;
  today_share_ = calendar.fixings_today() * each_share_;
  later_share_ = static_cast<double>(calendar.later_fixings().size()) * each_share_;
}

double Averaging::share_after(double time) const {
  if (is_continuous_) return 1 - time / calendar_.maturity();
  const std::vector<double>& fixings = calendar_.later_fixings();
  return static_cast<double>(fixings.end() - std::ranges::lower_bound(fixings, time)) /
         greater(static_cast<double>(fixings.size()), 1.0);
}

double Averaging::exposure(double time) const {
  if (asian_.is_floating) return 1 - later_share_ * share_after(time);
  return (asian_.is_geometric ? later_share_ : 1) * share_after(time);
}

double Averaging::past_growth() const {
  return past_share_ == 0 ? 0 : -past_share_ * calendar_.contract().above(calendar_.setting().past_average);
}

Averaging::Moments Averaging::moments() const {
  std::vector<double> ends{calendar_.maturity()};
  ends.insert(ends.end(), calendar_.knots().begin(), calendar_.knots().end());
  ends.insert(ends.end(), calendar_.later_fixings().begin(), calendar_.later_fixings().end());
  std::ranges::sort(ends);
  ends.erase(std::unique(ends.begin(), ends.end()), ends.end());

  const Outlook outlook = calendar_.outlook();
  Moments sums;
  double start = 0;
  double carried = 0;
  for (const double end : ends) {
    const Drift drift = calendar_.drift(start, end);
    const double years = end - start;
    const double variance = drift.vol * drift.vol * years;
    const double last = share_after(end);
    const double first = is_continuous_ ? share_after(start) : last;
    sums.mean_growth += (drift.carry * years - variance / 2) * (first + last) / 2;
    sums.variance += variance * (first * first + first * last + last * last) / 3;
    sums.covariance += variance * (first + last) / 2;

    const double price =
        is_continuous_
            ? (first - last) * exp(carried) * mean_of_exponential(drift.carry * years)
            : (last - share_after(std::nextafter(end, HUGE_VAL))) * exp(carried + drift.carry * years);
    sums.mean_price += price;
    if (calendar_.pays_cash()) {
      const double seen = is_continuous_ ? start : end;
      sums.mean_drop += price * (1 - outlook.forward(seen) / outlook.spot() * exp(-outlook.carried(seen)));
    }
    carried += drift.carry * years;
    start = end;
  }
  return sums;
}

Course Averaging::plan(const Terms& terms, const Market& market, AnyPayoff& payoff) const {
  const double past_average = calendar_.setting().past_average;
  const double fixed = past_share_ * past_average + today_share_ * terms.spot;
  const auto settle = [&](double cash) {
    return FinalPayoff::plan_sure({.cash = cash}, [&](const FinalPayoff& none, const Course& course) {
      payoff = AnyPayoff(none);
      return course;
    });
  };
  if (asian_.is_floating) {
    if (each_share_ == 1 && calendar_.fixes_at_maturity()) return settle(0);
  } else if (past_share_ == 1) {
    return settle(greater(terms.sign() * (past_average - terms.strike), 0.0));
  } else if (!terms.is_call && terms.strike <= (asian_.is_geometric ? 0 : fixed)) {
    return settle(0);
  }

  WeightedAveragePayoff average{
      .strike = terms.strike,
      .sign = terms.sign(),
      .share = each_share_,
      .today_share = today_share_,
      .past_share = past_share_,
      .past = asian_.is_geometric && past_share_ != 0 ? terms.above(past_average) : past_average,
      .is_geometric = asian_.is_geometric,
      .is_floating = asian_.is_floating};
  Course course{.watching = is_continuous_ ? Course::at_each_step : Course::on_dates,
                .is_bounded = !terms.is_call && !asian_.is_floating,
                .is_below_price = terms.is_call && asian_.is_floating,
                .largest_amount = past_average};
  if (later_share_ != 0) {
    const Moments later = moments();
    // The average of the fixings to come at which the option is at the money.
    const double later_strike =
        asian_.is_geometric ? terms.spot * exp((-terms.above(terms.strike) - past_growth()) / later_share_)
                            : (terms.strike - fixed) / later_share_;
    const double lead = terms.sign() * (terms.spot * (later.mean_price - later.mean_drop) - later_strike);
    if (!asian_.is_floating && lead <= 0) {
      course.goal = {Goal::averages_past, terms.sign(), -terms.above(later_strike)};
    } else if (!asian_.is_floating && !asian_.is_geometric) {
      course.pivot = later_share_ * lead;
    }
    if (market.wants_control) choose_control(terms, market, later, later_strike, average, course);
  }
  payoff = AnyPayoff(average);
  return course;
}

void Averaging::choose_control(const Terms& terms, const Market& market, const Moments& later,
                               double later_strike, WeightedAveragePayoff& payoff, Course& course) const {
  if (market.is_black_scholes && !asian_.is_geometric && !asian_.is_floating && later_strike > 0) {
    payoff.control = WeightedAveragePayoff::geometric_option;
    payoff.control_strike = later_strike + terms.spot * later.mean_drop;
    course.control_mean =
        lognormal_payoff(terms.is_call, terms.spot * exp(later.mean_growth + later.variance / 2),
                         payoff.control_strike, later.variance);
    return;
  }
  payoff.control = WeightedAveragePayoff::arithmetic_average;
  const double final_price = exp(calendar_.drift(0, calendar_.maturity()).carry * terms.maturity);
  course.control_mean =
      terms.spot * (asian_.is_floating ? final_price - later_share_ * later.mean_price : later.mean_price);
}

/// An average strike is Margrabe's exchange (1978).
double Averaging::geometric_price() const {
  const Terms terms = calendar_.sketch(false);
  const Moments later = moments();
  const double variance = later_share_ * later_share_ * later.variance;
  const double average = terms.spot * exp(past_growth() + later_share_ * later.mean_growth + variance / 2);
  if (!asian_.is_floating)
    return discount_of(terms) * lognormal_payoff(terms.is_call, average, terms.strike, variance);
  const double apart =
      terms.vol * terms.vol * terms.maturity + variance - 2 * later_share_ * later.covariance;
  return discount_of(terms) * lognormal_payoff(terms.is_call, forward_of(terms), average, apart);
}

}  // namespace furrow::jobs::price
