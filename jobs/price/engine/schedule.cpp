#include "price/engine/schedule.hpp"

#include <algorithm>

namespace furrow::jobs::price {
namespace {

constexpr u32 all_legs = ~0U;
/// Levels stop short of this many steps in a path. Past it, the error holds the bias that is left.
constexpr double most_own_steps = 1 << 14;

/// Steps at level 0, and how fast their bias falls. The constants put it near a third of the sampling error
/// or below, on the books of tests/data; `scripts/bench coverage` checks them.
struct Rule {
  double per_model_step;  ///< Steps for each that the model asks for.
  double least_steps;     ///< In a life.
  Levels levels;
  double bias_per_gap;  ///< For the coarse check. It is 1/3 at first order and 1/15 at second.
};

/// With the square of the step, so 16 times the paths take twice the steps.
constexpr Rule second_order{1, 8, {16, 4}, 1.0 / 8};
constexpr Rule trapezoids{1, 16, {16, 4}, 1.0 / 8};
/// A bridge whose variance changes along the way leaves a bias in proportion to the step.
constexpr Rule first_order{3, 16, {14, 2}, 1.0 / 3};

/// A rough model leaves the price's density a sharp peak, and the bias of a payoff's jump then falls
/// unevenly.
constexpr Rule uneven{3, 16, {14, 3}, 1.0 / 5};

/// Euler's steps under local vol are of the first order. In a tail their bias may pass the sampling error, so
/// more than a third of the gap counts.
constexpr Rule euler{1, 64, {16, 2}, 0.45};

const Rule& rule_for(const Course& course, const ModelTraits& model) {
  if (model.is_local) return euler;
  if (course.watching == Course::through_bridges) return first_order;
  if (model.is_rough && course.jump != 0) return uneven;
  return course.watching == Course::at_each_step ? trapezoids : second_order;
}

}  // namespace

Schedule::Schedule(const Terms& terms, const Course& course, const ModelTraits& model, const Method& method)
    : terms_(terms),
      course_(course),
      model_(model),
      named_(method.steps_per_year),
      has_greeks_(method.greeks) {
  if (course.is_settled || (model.steps_per_year == 0 && course.watching != Course::at_each_step)) return;
  const Rule& rule = rule_for(course, model);
  // A wide price needs more for its average. Sobol points and controls leave a smaller error to stay below.
  const double least = rule.least_steps * std::clamp(2 * model.deviation, 1.0, 8.0);
  const double per_year =
      greater(rule.per_model_step * model.steps_per_year, has_greeks_ ? model.gamma_steps_per_year : 0);
  const double steps = greater(least, per_year * terms.maturity) * (method.sobol ? 2 : 1);
  own_steps_per_year_ = lesser(steps, most_own_steps) / terms.maturity;
}

double Schedule::steps_in(double years) const {
  if (own_steps_per_year_ == 0 || !named_) return own_steps_per_year_ * years * (1 - 1e-9);
  return greater(1.0, std::ceil(static_cast<double>(*named_) * years - 1e-9));
}

Span Schedule::stretch_of(double years, u32 open_legs) const {
  return {.years = years,
          .ageing = years / terms_.maturity,
          .steps = steps_in(years),
          .legs = 1,
          .open_legs = open_legs};
}

void Schedule::add_spans(std::vector<Span>& spans, u32 parts) const {
  if (course_.watching == Course::on_dates) return add_dates(spans, parts);
  add_frame(spans, parts);
}

void Schedule::add_frame(std::vector<Span>& spans, u32 parts) const {
  if (named_ && own_steps_per_year_ != 0)
    parts = static_cast<u32>(lesser<double>(parts, steps_in(terms_.maturity)));
  if (course_.watching == Course::through_bridges) return add_bridges(spans, parts);
  // Only a model's own factor has a tilt that changes on the way to a final price.
  const bool is_one_leg = course_.watching == Course::at_maturity;
  if (is_one_leg && model_.steps_per_year == 0) parts = 1;
  for (u32 part = 0; part < parts; ++part)
    spans.push_back(stretch_of(terms_.maturity / parts, is_one_leg ? all_legs : part == 0 ? 1 : 0));
}

/// As the maturity grows, all dates move with it, so the first leg alone grows.
void Schedule::add_dates(std::vector<Span>& spans, u32 parts) const {
  if (terms_.fixings <= 1) return spans.push_back(stretch_of(terms_.maturity, 1));
  const double spacing = greater((terms_.maturity - terms_.first_fixing) / (terms_.fixings - 1), least_years);
  const double first = terms_.first_fixing == 0 ? spacing : greater(terms_.first_fixing, least_years);
  spans.push_back({.years = first, .ageing = 1, .steps = steps_in(first), .legs = 1, .open_legs = 1});
  for (u32 left = terms_.fixings - (terms_.first_fixing == 0 ? 2 : 1); left > 0; left -= spans.back().legs)
    spans.push_back(
        {.years = spacing, .steps = steps_in(spacing), .legs = static_cast<u32>(blocks_for(left, parts--))});
}

/// Under a model whose bridges are not exact, the opening ends before a path is likely to use up its room,
/// and steps start short where that is soon.
void Schedule::add_bridges(std::vector<Span>& spans, u32 parts) const {
  constexpr double deviations_of_room = 4;
  constexpr double least_opening = 1e-6;
  constexpr double growth = 3;
  const double longest = terms_.maturity / parts;
  double done = 0;
  if (own_steps_per_year_ != 0 && course_.room > 0) {
    const double reach = course_.room / (deviations_of_room * model_.first_vol);
    for (double years = std::clamp(reach * reach, least_opening * longest, longest / 2);
         done + years < longest; years = (growth - 1) * done) {
      Span& span = spans.emplace_back(stretch_of(years, done == 0 ? all_legs : 0));
      done += years;
      if (named_ ? span.steps > 1 : span.steps >= Grid::check_ratio) break;
      if (!named_) span.steps = greater(span.steps, 1.0);
    }
  } else if (own_steps_per_year_ != 0 && has_greeks_) {
    // With no room, gamma's bias goes with the root of the opening, which is therefore a small part of a
    // step.
    constexpr double openings_in_a_step = 32;
    const double steps = named_ ? 1 : Grid::check_ratio;
    done = longest / greater(steps_in(longest), 1.0) * steps / openings_in_a_step;
    spans.emplace_back(stretch_of(done, 1)).steps = steps;
  }
  for (u32 part = 0; part < parts; ++part)
    spans.push_back(stretch_of(longest - (part == 0 ? done : 0), part == 0 && done == 0 ? 1 : 0));
}

Stepping Schedule::stepping(std::span<const Span> spans) const {
  if (own_steps_per_year_ == 0) return {};
  const Rule& rule = rule_for(course_, model_);
  const double most_wanted = std::ranges::max(spans, {}, &Span::steps).steps;
  if (named_) {
    // A coarse check says little where the steps are long already.
    const auto steps = static_cast<double>(steps_of(spans, {0, Grid::price, false}));
    const auto coarse_steps = static_cast<double>(steps_of(spans, {0, Grid::coarse_check, false}));
    const double own_steps = own_steps_per_year_ * terms_.maturity;
    if (steps >= own_steps && steps >= (Grid::check_ratio - 1) * coarse_steps)
      return {{}, Grid::coarse_check, rule.bias_per_gap};
    return {{}, Grid::fine_check, Grid::check_ratio / (Grid::check_ratio - 1.0)};
  }
  Levels levels = rule.levels;
  while (own_steps_per_year_ * terms_.maturity * (2U << levels.last) <= most_own_steps) ++levels.last;
  while (levels.first_checked <= levels.last &&
         most_wanted * (1U << levels.first_checked) <= Grid::negligible_steps)
    ++levels.first_checked;
  return {levels, Grid::coarse_check, rule.bias_per_gap};
}

u64 steps_of(std::span<const Span> spans, const Grid& grid) {
  u64 steps = 0;
  for (const Span& span : spans) steps += u64{grid.cut(span).legs} * grid.cut(span).steps;
  return steps;
}

}  // namespace furrow::jobs::price
