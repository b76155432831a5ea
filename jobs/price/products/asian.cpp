#include "price/products/asian.hpp"

namespace furrow::jobs::price {
namespace {

double mean_average(const Terms& terms) {
  const double carry = terms.rate - terms.dividend;
  if (terms.fixings == 0) return terms.spot * mean_of_exponential(carry * terms.maturity);
  const double spacing = (terms.maturity - terms.first_fixing) / greater(terms.fixings - 1, 1U);
  return terms.spot * exp(carry * terms.first_fixing) * mean_of_exponential(carry * spacing * terms.fixings) /
         mean_of_exponential(carry * spacing);
}

/// The mean growth of the likeliest path whose arithmetic average is the strike. It is a parabola in time.
double mean_growth_at_strike(const Terms& terms) {
  constexpr u32 most_points = 8;
  const bool takes_each = terms.fixings > 1 && terms.fixings <= most_points;
  const u32 points = takes_each ? terms.fixings : most_points;
  const double first = terms.first_fixing / terms.maturity;
  std::array<double, most_points> shape{};
  double mean_shape = 0;
  for (u32 point = 0; point < points; ++point) {
    const double left = 1 - (takes_each ? point / (points - 1.0) : (point + 0.5) / points);
    shape.at(point) = 1 - (1 - first) * left * left;
    mean_shape += shape.at(point) / points;
  }
  const double wanted = -terms.above(terms.strike);
  double height = wanted;
  for (int round = 0; round < 4 && std::fabs(height) < 100; ++round) {
    double average = 0;
    double slope = 0;
    for (u32 point = 0; point < points; ++point) {
      const double price = exp(height * shape.at(point)) / points;
      average += price;
      slope += price * shape.at(point);
    }
    height += (wanted - log_of_moderate(average)) * average / slope;
  }
  return height * mean_shape;
}

}  // namespace

Course Asian::course(const Terms& terms, const Market& market, const AveragePayoff& payoff) const {
  const double average = mean_average(terms);
  // Today's fixing alone may lift an arithmetic average to the strike.
  const double least_average = !is_geometric && terms.fixes_today() ? terms.spot / terms.fixings : 0;
  Course course{.watching = terms.fixings == 0 ? Course::at_each_step : Course::on_dates,
                .pivot = greater(terms.sign() * (average - terms.strike), 0.0),
                .is_bounded = !terms.is_call,
                .is_settled = !terms.is_call && terms.strike <= least_average};
  if (is_geometric && market.model.deviation > 1) course.pivot = 0;
  if (course.pivot == 0) {
    const double level = -terms.above(terms.strike);
    course.goal = {
        Goal::averages_past, terms.sign(),
        is_geometric || std::fabs(level) < market.model.deviation / 2 ? level : mean_growth_at_strike(terms)};
  }
  if (market.wants_control)
    course.control_mean =
        payoff.has_geometric_control ? geometric_price(terms) / discount_of(terms) : average;
  return course;
}

double Asian::geometric_price(const Terms& terms) {
  const double count = terms.fixings;
  const double span = terms.maturity - terms.first_fixing;
  const double mean_time = count == 0 ? terms.maturity / 2 : terms.first_fixing + span / 2;
  const double variance_time =
      count == 0 ? terms.maturity * (1.0 / 3) : terms.first_fixing + span * (2 * count - 1) / (6 * count);
  const double variance = terms.vol * terms.vol;
  const double growth =
      (terms.rate - terms.dividend) * mean_time + variance * (variance_time - mean_time) / 2;
  return lognormal_legs(terms, discount_of(terms) * terms.spot * exp(growth), sqrt(variance * variance_time))
      .vanilla(terms);
}

}  // namespace furrow::jobs::price
