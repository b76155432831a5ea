#include "price/assets/plan.hpp"

#include <bit>

#include "price/assets/choices.hpp"
#include "price/staging.hpp"

namespace furrow::jobs::price::multi {
namespace {

void plan_sums(const Contract& contract, const IndexSpread& spread, Plan& plan) {
  AssetRow& row = plan.row;
  RowNotes& notes = plan.notes;
  const double discount = greater(plan.periods[row.periods - 1].discount.value, contract.setting->fx_fixed);
  notes.deviation = spread.most(&ModelTraits::deviation);
  notes.jump *= discount;
  if (row.note.is_autocall) {
    notes.scale = notes.path_size = notes.jump + tiny;
  } else {
    notes.scale = greater(notes.jump, discount * greater(spread.size(), std::fabs(row.strike))) + tiny;
    notes.path_size = greater(notes.jump, discount * spread.usual_move());
    const bool has_short_leg =
        std::ranges::any_of(plan.assets, [](const AssetTerms& own) { return own.weight < 0; });
    if (contract.is_call || has_short_leg) notes.tail_deviation = spread.most(&ModelTraits::tail_deviation);
  }
  // A payoff passes 2^50 times the scale once in 2^50 paths at most.
  row.bound = 0x1p56 * notes.scale;
  row.sum = FixedSum(row.bound);
  row.sum_of_squares = FixedSum(row.bound * row.bound);

  // Some hundreds of steps for each place in the batch.
  const u64 steps =
      steps_of(std::span(plan.periods).first(row.periods), row.grid(0, Grid::price)) * row.assets;
  notes.steps = static_cast<double>(steps);
  row.units = {static_cast<u32>(batch_paths * std::bit_floor(std::clamp<u64>(512 / steps, 1, 64)))};
}

}  // namespace

/// The assets' covariances, and a local vol's skew, leave a bias in proportion to the step. So eight times
/// the paths take twice the steps, which a check on longer ones then measures.
void plan_steps(const Contract& contract, const Method& method, const IndexSpread& spread, Plan& plan) {
  constexpr double least_steps = 8;
  constexpr double local_steps_per_year = 32;
  constexpr double most_own_steps = 1 << 14;
  AssetRow& row = plan.row;
  if (row.dynamics == AssetRow::lognormal || contract.maturity == 0) return;
  if (method.steps_per_year) {
    for (Period& period : plan.periods)
      period.steps =
          greater(1.0, std::ceil(static_cast<double>(*method.steps_per_year) * period.years.value - 1e-9));
    row.check = Grid::fine_check;
    plan.notes.bias_per_gap = Grid::check_ratio / (Grid::check_ratio - 1.0);
    return;
  }
  const double per_year =
      row.dynamics == AssetRow::heston ? 2 * spread.most(&ModelTraits::steps_per_year) : local_steps_per_year;
  const double steps = std::clamp(per_year * contract.maturity, least_steps, most_own_steps);
  for (Period& period : plan.periods)
    period.steps = steps * period.years.value / contract.maturity * (1 - 1e-9);
  row.levels = {.first_bits = 14, .more_bits = 3};
  while (steps * (2U << row.levels.last) <= most_own_steps) ++row.levels.last;
  const double most_wanted = std::ranges::max(plan.periods, {}, &Period::steps).steps;
  while (row.levels.first_checked <= row.levels.last &&
         most_wanted * (1U << row.levels.first_checked) <= Grid::negligible_steps)
    ++row.levels.first_checked;
  row.check = Grid::coarse_check;
  plan.notes.bias_per_gap = 1.0 / (Grid::check_ratio - 1);
}

u64 steps_of(std::span<const Period> periods, const Grid& grid) {
  u64 steps = 0;
  for (const Period& period : periods) steps += steps_in(period, grid);
  return steps;
}

Plan plan_of(const Case& own, const Method& method) {
  const Contract& contract = *own.contract;
  const bool has_greeks = method.greeks && own.pass.purpose != Pass::scenario;
  const bool steady = is_steady(contract, method) && own.pass.purpose != Pass::risk;
  const IndexSpread spread(contract);

  Plan plan;
  AssetRow& row = plan.row;
  row.key = stream_key(method.seed, contract.id);
  row.samples = samples_of(method, own.pass);
  row.assets = static_cast<u32>(contract.setting->assets.size());
  row.partner = own.pass.pairing;
  row.strike = contract.strike;
  row.sign = contract.sign();
  row.index = index_of(contract);
  row.dynamics = contract.model.is<Heston>()     ? AssetRow::heston
                 : contract.model.is<LocalVol>() ? AssetRow::local_vol
                                                 : AssetRow::lognormal;
  if (has_greeks)
    row.greek_series =
        GreekSeries::first_correlation(row.assets) + (steady ? row.assets * (row.assets - 1) / 2 : 0);
  plan.notes.kernel = (contract.exercises != 0 ? exercises
                       : steady                ? steady_notes
                                               : stepped_notes) +
                      (has_greeks ? 1U : 0U);

  plan_market(own, stops_of(contract), has_greeks, steady, plan);
  plan_steps(contract, method, spread, plan);
  if (contract.exercises != 0) {
    plan_exercise(own, method, spread, plan);
  } else {
    plan_note(contract, spread, plan);
  }
  plan_sums(contract, spread, plan);
  return plan;
}

}  // namespace furrow::jobs::price::multi
