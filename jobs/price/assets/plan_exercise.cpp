#include <set>

#include "price/assets/plan.hpp"

namespace furrow::jobs::price::multi {
namespace {

/// A policy is fitted on these dates, and is linear in time between them. It changes fastest near maturity,
/// and at once at a dividend.
std::set<u32> knot_dates(const Contract& contract, std::span<const Stop> stops) {
  constexpr u32 usual_knots = 12;
  constexpr std::size_t most_knots = 128;
  const u32 dates = stops.back().date;
  std::set<u32> knots;
  for (u32 knot = 0; knot < lesser(usual_knots, dates); ++knot) {
    const u32 spare = dates - lesser(usual_knots, dates);
    knots.insert(dates - 1 - knot - spare * knot * knot / ((usual_knots - 1) * (usual_knots - 1)));
  }
  for (const Asset& asset : contract.setting->assets) {
    for (const Point& paid : asset.cash) {
      const u32 after =
          std::ranges::lower_bound(stops.first(stops.size() - 1), paid.time, {}, &Stop::time)->date;
      for (u32 date = greater(after, 2U) - 2; date <= after && date < dates && knots.size() < most_knots;
           ++date)
        knots.insert(date);
    }
  }
  return knots;
}

/// Beyond so many dates, more of them hardly move the boundary, so the fit's paths pass over the rest.
void plan_fit(const Case& own, const Method& method, const IndexSpread& spread, Plan& plan) {
  constexpr u32 most_dates = 64;
  std::vector<Stop> stops = stops_of(*own.contract);
  const std::set<u32> knots = knot_dates(*own.contract, stops);
  const u64 stride = blocks_for(plan.row.exercise.dates, most_dates);
  std::erase_if(stops, [&](const Stop& stop) {
    return !stop.is_needed && !knots.contains(stop.date) && (stop.date + 1) % stride != 0;
  });
  for (auto place = static_cast<u32>(stops.size()); place-- > 0;) {
    if (stops[place].is_date && knots.contains(stops[place].date)) plan.knots.push_back(place);
  }
  ExercisePlan& exercise = plan.row.exercise;
  exercise.knots = static_cast<u32>(knots.size());
  exercise.fit_periods = static_cast<u32>(stops.size());
  if (exercise.fit_periods == plan.row.periods) return;

  Plan coarse{.row = plan.row};
  plan_market(own, stops, false, false, coarse);
  plan_steps(*own.contract, method, spread, coarse);
  exercise.first_fit_period = plan.row.periods;
  plan.periods.insert(plan.periods.end(), coarse.periods.begin(), coarse.periods.end());
  plan.legs.insert(plan.legs.end(), coarse.legs.begin(), coarse.legs.end());
}

/// Each asset's yield over the row's life, its cash dividends too.
void mark_yields(const Contract& contract, Plan& plan) {
  const Setting& setting = *contract.setting;
  std::vector<double> falls;
  for (std::size_t asset = 0; asset < setting.assets.size(); ++asset) {
    const Outlook outlook(setting, asset);
    falls.push_back((outlook.spot() + tiny) / (outlook.forward(contract.maturity) + tiny));
  }
  const auto [least, most] = std::ranges::minmax(falls);
  for (std::size_t asset = 0; asset < falls.size(); ++asset)
    plan.assets[asset].yield_mark = (2 * falls[asset] - least - most) / (most - least + 1e-6);
}

/// A holder who must wait for the next date loses some of the interest and the dividends until then. An
/// option whose payoff has a ridge, where two assets cross, is best exercised on it, and dates miss that by
/// far more.
double gain_between_dates(const Contract& contract, const IndexSpread& spread) {
  const Setting& setting = *contract.setting;
  const double years = contract.maturity / american_dates(contract.maturity);
  double yield = 0;
  for (const Asset& asset : setting.assets)
    yield = greater(yield, std::fabs(asset.dividend.mean(contract.maturity)));
  const bool has_ridge =
      setting.assets.size() > 1 && index_of(contract) == (contract.is_call ? Index::lowest : Index::highest);
  return 0.25 * years * (std::fabs(contract.rate * contract.strike) + yield * spread.size()) +
         (has_ridge ? 0.2 * spread.usual_move() / sqrt(static_cast<double>(american_dates(contract.maturity)))
                    : 0);
}

/// The dual bound's work grows with the square of the dates, so a row with many has fewer paths for it.
void plan_dual(const Case& own, const Method& method, Plan& plan) {
  constexpr double batch_steps = 1e7;
  ExercisePlan& exercise = plan.row.exercise;
  if (method.lower_bound || own.pass.purpose == Pass::risk || exercise.dates == 1) return;
  const double batches =
      batch_steps /
      (exercise.dates * static_cast<double>(steps_of(plan.periods, plan.row.grid(0, Grid::price))));
  exercise.outer_paths = static_cast<u32>(std::clamp(sqrt(8 * batches), 64.0, 1024.0));
  exercise.most_inner_batches = static_cast<u32>(std::clamp(batches / exercise.outer_paths, 16.0, 128.0));
}

}  // namespace

void plan_exercise(const Case& own, const Method& method, const IndexSpread& spread, Plan& plan) {
  // The fit must see paths on both sides of the boundary, on the first dates too.
  constexpr double jitter_share = 0.3;
  const Contract& contract = *own.contract;
  ExercisePlan& exercise = plan.row.exercise;
  exercise.dates = plan.periods.back().date + 1;
  exercise.index_size = spread.size();
  plan_dual(own, method, plan);
  plan_fit(own, method, spread, plan);
  mark_yields(contract, plan);

  double variance = 0;
  for (std::size_t asset = 0; asset < plan.assets.size(); ++asset) {
    plan.assets[asset].jitter = jitter_share * lesser(spread.traits(asset).deviation, 1.0);
    variance += std::fabs(spread.pull(asset)) * spread.vol(asset) * spread.vol(asset);
  }
  const bool is_extreme = plan.row.index == Index::highest || plan.row.index == Index::lowest;
  exercise.per_variance = (is_extreme ? plan.row.assets : 1) / (variance + 1e-12);
  for (Period& period : plan.periods)
    period.per_spread =
        1 / (spread.usual_move() * (0.15 + 0.85 * sqrt(1 - period.end / (contract.maturity + tiny))));
  if (contract.exercises == Terms::american)
    plan.notes.between_dates =
        contract.setting->fx_fixed * gain_between_dates(contract, spread) * (contract.maturity > 0 ? 1 : 0);
}

}  // namespace furrow::jobs::price::multi
