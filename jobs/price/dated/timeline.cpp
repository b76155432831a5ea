#include "price/dated/timeline.hpp"

namespace furrow::jobs::price {

Timeline::Timeline(const Calendar& calendar, const Pass& pass, const Course& course, const ModelTraits& model,
                   const Averaging* averaging, const LocalVols* local_vols)
    : calendar_(calendar),
      pass_(pass),
      course_(course),
      model_(model),
      averaging_(averaging),
      local_vols_(local_vols) {}

/// Whether a leg needs the same rates and vols all through, and not just their means.
bool Timeline::takes_steps() const {
  return course_.watching == Course::at_each_step || course_.watching == Course::through_bridges ||
         local_vols_ != nullptr;
}

std::vector<Timeline::Stop> Timeline::stops(std::span<const Span> frame) const {
  const double maturity = calendar_.maturity();
  if (course_.is_settled) return {{maturity}};
  std::vector<Stop> all{{maturity}};
  const auto add = [&](double time, bool is_event) {
    if (time > same_time && time < maturity) all.push_back({.time = time, .is_event = is_event});
  };
  const std::vector<Point>& cash = calendar_.asset().cash;
  for (std::size_t place = 0; place < cash.size(); ++place) {
    if (cash[place].time > 0)
      all.push_back({.time = cash[place].time, .first_cash = place, .end_cash = place + 1});
  }
  if (course_.watching == Course::on_dates) {
    for (const double time : calendar_.later_fixings()) all.push_back({.time = time, .fixes = true});
    // To pay nothing where the final price has passed the extreme is to count it as a fixing.
    const AnyProduct& product = calendar_.contract().product;
    all[0].fixes =
        product.is<Lookback>() && product.as<Lookback>().is_floating && !calendar_.fixes_at_maturity();
  }
  if (takes_steps()) {
    for (const double time : calendar_.knots()) add(time, true);
  }
  if (local_vols_ != nullptr) {
    // Before the first quotes, time passes in all rows alike: their smile stays as it is.
    const double first_quoted = calendar_.asset().surface->quotes().front().maturity;
    for (const double time : local_vols_->changes_until(maturity)) add(time, time > first_quoted - same_time);
  }
  double end = 0;
  for (const Span& span : frame) add(end += span.years, false);
  std::ranges::stable_sort(all, {}, &Stop::time);

  std::vector<Stop> stops;
  for (const Stop& stop : all) {
    if (stops.empty() || stop.time > stops.back().time + same_time || (stop.fixes && stops.back().fixes)) {
      stops.push_back(stop);
      continue;
    }
    Stop& same = stops.back();
    same.time = stop.time;
    same.fixes = same.fixes || stop.fixes;
    same.is_event = same.is_event || stop.is_event;
    if (!same.pays()) same.first_cash = stop.first_cash;
    if (stop.pays()) same.end_cash = stop.end_cash;
  }
  return stops;
}

/// Until a date on which a path may be at the payoff's level, all that the payoff sees moves together.
bool Timeline::ends_exposure(const Stop& stop) const {
  constexpr double deviations_of_reach = 4;
  if (averaging_ != nullptr || course_.watching == Course::at_maturity) return false;
  if (!(course_.watching == Course::on_dates ? stop.fixes : stop.pays())) return false;
  const Outlook outlook = calendar_.outlook();
  const double variance = greater(outlook.variance(stop.time),
                                  model_.deviation * model_.deviation * stop.time / calendar_.maturity());
  const double drift = log_of_moderate(greater(outlook.forward(stop.time) / outlook.spot(), tiny));
  return course_.room < std::fabs(drift) + deviations_of_reach * sqrt(variance);
}

std::vector<Timeline::Stretch> Timeline::stretches(std::span<const Span> frame) const {
  constexpr double same_length = 1e-13;
  std::vector<Stretch> stretches;
  double start = 0;
  std::size_t place = 0;
  double frame_end = frame[0].years;
  bool is_exposed = true;
  for (const Stop& stop : stops(frame)) {
    while (place + 1 < frame.size() && frame_end < (start + stop.time) / 2) frame_end += frame[++place].years;
    const Stretch next{start, stop, 1, place, is_exposed};
    const auto repeats = [&](const Stretch& last) {
      return !takes_steps() && last.stop.fixes && stop.fixes && !last.stop.pays() && !stop.pays() &&
             last.frame == place && last.is_exposed == is_exposed &&
             std::fabs(last.leg_years() - next.leg_years()) < same_length * calendar_.maturity() &&
             calendar_.knots_within(last.start, stop.time).empty();
    };
    // The first leg alone grows with the life.
    if (stretches.size() > 1 && repeats(stretches.back())) {
      stretches.back().stop = stop;
      ++stretches.back().legs;
    } else {
      stretches.push_back(next);
    }
    is_exposed = is_exposed && !ends_exposure(stop);
    start = stop.time;
  }
  return stretches;
}

Period Timeline::period_of(const Stretch& stretch) const {
  const double start = stretch.start;
  const double end = stretch.stop.time;
  const double maturity = calendar_.maturity();
  const Drift mean = calendar_.drift(start, end);
  // Under local vol, that bump is of a quote.
  const Bump vol_bump = local_vols_ != nullptr ? Bump{} : pass_.vol;
  const auto slope = [&](const Bump& bump, double Drift::*figure) {
    return slope_by(bump, [&](const Bump& moved) { return calendar_.drift(start, end, moved).*figure; });
  };
  const auto later_interest = [&](const Bump& bump) {
    return calendar_.outlook(bump).interest(maturity) - calendar_.outlook(bump).interest(end);
  };
  const auto cash = [&](const Bump& bump) {
    double sum = 0;
    for (std::size_t place = stretch.stop.first_cash; place < stretch.stop.end_cash; ++place)
      sum += calendar_.outlook(bump).cash(place);
    return sum;
  };

  // A longer life has more time at today's figures, which shifts the means of a first leg that has others
  // too.
  const double vol = greater(mean.vol, least_vol);
  Drift ageing{};
  if (const std::span<const double> knots = calendar_.knots_within(start, end);
      start == 0 && !knots.empty()) {
    const Drift now = calendar_.drift(0, knots[0]);
    ageing = {(now.carry - mean.carry) / end, (now.vol * now.vol - mean.vol * mean.vol) / (2 * vol * end),
              (now.rate - mean.rate) / end};
  }

  Period period{.carry = {mean.carry,
                          {{slope(vol_bump, &Drift::carry), ageing.carry, slope(pass_.rate, &Drift::carry)}}},
                .vol = {vol, {{slope(vol_bump, &Drift::vol), ageing.vol}}},
                .rate = {mean.rate, {{ageing.rate, slope(pass_.rate, &Drift::rate)}}},
                .later_interest = {later_interest({}), {{slope_by(pass_.rate, later_interest)}}},
                .later_years = maturity - end,
                .cash = {cash({}), {{slope_by(pass_.rate, cash)}}},
                .exposure = stretch.is_exposed ? 1.0 : 0.0,
                .fixes = stretch.stop.fixes};
  if (averaging_ != nullptr) {
    // The mean square of an exposure that is nearly linear, by Gauss's rule.
    constexpr double gauss_point = 0.21132486540518713;
    const double early = averaging_->exposure(start + gauss_point * (end - start));
    const double late = averaging_->exposure(end - gauss_point * (end - start));
    period.exposure = (early * early + late * late) / 2;
  }
  if (local_vols_ != nullptr) {
    const double middle = (start + end) / 2;
    const VolRow row = local_vols_->row_at(middle);
    period.least_moneyness = row.least_moneyness;
    period.columns_per_unit = row.columns_per_unit;
    period.vol_row = static_cast<u32>(local_vols_->row_number(middle));
  }
  return period;
}

/// Under local vol, the implied vol of where rare paths go.
double Timeline::vol_near_goal() const {
  constexpr double furthest = 5;
  const Contract& contract = calendar_.contract();
  const auto vol_at = [&](double level) {
    return calendar_.asset().surface->implied_vol(
        calendar_.outlook(), contract.maturity, contract.spot * exp(std::clamp(level, -furthest, furthest)));
  };
  const Goal& goal = course_.goal;
  return greater(vol_at(goal.level), goal.kind == Goal::touches_and_returns ? vol_at(goal.return_level) : 0);
}

Terms Timeline::rare_terms_of(const Stretch& stretch, const Period& period) const {
  Terms terms = calendar_.contract();
  terms.vol = local_vols_ != nullptr ? vol_near_goal() : period.vol.value;
  terms.rate = period.carry.value;
  terms.dividend = 0;
  if (stretch.stop.pays()) {
    // A dividend is a greater share of a path that is on its way down.
    const double price =
        local_vols_ != nullptr
            ? calendar_.outlook().forward(stretch.stop.time)
            : terms.spot * exp(course_.goal.level * stretch.stop.time / calendar_.maturity());
    terms.dividend = log_of_moderate(1 + period.cash.value / greater(price, tiny)) / stretch.leg_years();
  }
  return terms;
}

void Timeline::add_spans(const Schedule& schedule, std::vector<Span>& spans, u32 parts) {
  std::vector<Span> frame;
  schedule.add_frame(frame, parts);
  const std::vector<Stretch> all = stretches(frame);
  // Time passes in all the spans up to the first event, if they are alike. That leaves theta less noise.
  double aged = std::ranges::find_if(all, [](const Stretch& one) { return one.stop.is_event; })->stop.time;
  if (!calendar_.knots_within(0, aged).empty()) aged = all[0].stop.time;

  periods_.clear();
  rare_terms_.clear();
  exposed_variance_ = exposed_carry_ = 0;
  for (const Stretch& stretch : all) {
    const double years = stretch.leg_years();
    const Span& around = frame[stretch.frame];
    Span& span = spans.emplace_back(
        Span{.years = years,
             .ageing = stretch.start < aged ? years / greater(aged, least_years) : 0,
             .steps = greater(schedule.steps_in(years), around.steps * lesser(years / around.years, 1.0)),
             .legs = stretch.legs});
    if (averaging_ != nullptr && course_.goal.kind != Goal::none)
      span.tilt = static_cast<float>(averaging_->share_after((stretch.start + stretch.stop.time) / 2));
    const Period& period = periods_.emplace_back(period_of(stretch));
    if (parts > 1) rare_terms_.push_back(rare_terms_of(stretch, period));

    const double exposed_years = period.exposure * years * stretch.legs;
    exposed_variance_ += variance_in(period) * exposed_years;
    exposed_carry_ += std::fabs(period.carry.value) * exposed_years;
  }
  choose_opening(std::span(spans).last(all.size()));
}

double Timeline::variance_in(const Period& period) const {
  return calendar_.contract().model.is<Heston>() ? model_.deviation * model_.deviation / calendar_.maturity()
                                                 : period.vol.value * period.vol.value;
}

/// Its normals must shift all that the payoff sees alike, so it follows the last dividend and ends at the
/// first fixing.
void Timeline::choose_opening(std::span<Span> spans) {
  // With less of the variance, a Smoothing leaves less noise.
  constexpr double least_share = 1.0 / 32;
  has_opening_ = false;
  const Contract& contract = calendar_.contract();
  // An average strike compares two of the path's prices, which a shift of both would not blur.
  if (takes_steps() || (averaging_ != nullptr && contract.product.as<Asian>().is_floating)) return;
  const auto place_of = [&](const auto& period) {
    return static_cast<std::size_t>(period - periods_.begin());
  };
  const auto pays = [](const Period& period) { return period.cash.value != 0; };
  const std::size_t first = place_of(std::find_if(periods_.rbegin(), periods_.rend(), pays).base());
  const std::size_t first_fixing = place_of(std::ranges::find_if(periods_, &Period::fixes));
  if (first > first_fixing || (course_.watching == Course::on_dates && first_fixing == spans.size())) return;
  const std::size_t end = lesser(first_fixing + 1, spans.size());
  double variance = 0;
  for (std::size_t span = first; span < end; ++span)
    variance += variance_in(periods_[span]) * spans[span].years;
  has_opening_ = variance > least_share * exposed_variance_;
  for (std::size_t span = first; span < end && has_opening_; ++span) spans[span].open_legs = 1;
}

double Timeline::smooth_deviation() const {
  constexpr double least = 1e-4;  // Rounding would show in the difference of nearer deltas.
  // Tables of local vols follow the spot along a parabola, which does not hold far.
  const double most = local_vols_ != nullptr ? 0.15 : 0.5;
  // A rough variance leaves a narrow peak, and a strong drift a thin layer at a barrier.
  const double deviation = sqrt(exposed_variance_) / (model_.is_rough ? 3 : 1);
  const double layer =
      course_.watching == Course::through_bridges ? exposed_variance_ / (2 * exposed_carry_ + tiny) : most;
  return std::clamp(lesser(deviation, layer), least, most);
}

}  // namespace furrow::jobs::price
