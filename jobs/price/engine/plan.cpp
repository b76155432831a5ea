#include "price/engine/plan.hpp"

#include <algorithm>
#include <bit>

#include "price/engine/rarity.hpp"

namespace furrow::jobs::price {
namespace {

/// Past this vol × √maturity, a call's variance lies in paths too rare to draw.
constexpr double widest_direct_call = 1;

/// A few hundred steps for each place in the batch.
Units units_of(const PathRow& row, u64 steps) {
  const u64 batches = std::bit_floor(std::clamp<u64>((row.check == Grid::price ? 512 : 256) / steps, 1, 128));
  return {static_cast<u32>(batches * batch_paths)};
}

/// A model that has nothing to add is Black-Scholes.
AnyModel simplest_model(const Contract& contract, const ModelTraits& traits) {
  const bool never_jumps = contract.model.is<Merton>() && contract.model.as<Merton>().jump_rate == 0;
  return never_jumps || traits.deviation == 0 ? AnyModel(BlackScholes{}) : contract.model;
}

double jump_chance(const Terms& terms, const Market& market, const Course& course) {
  if (course.jump == 0 || course.jump_level == 0 || market.model.deviation == 0) return 0;
  // Other models have fatter tails than their deviation says.
  const double deviation = (market.is_black_scholes ? 1 : 3) * market.model.deviation;
  const double drift = std::fabs(terms.rate - terms.dividend) * terms.maturity + deviation * deviation / 2;
  return 2 * normal_cdf((drift - std::fabs(terms.above(course.jump_level))) / deviation);
}

void plan_in(const Market& market, const Contract& contract, const Method& method, PathRow& row,
             PathNotes& notes, std::vector<Span>& spans) {
  const Course course = contract.product.visit([&]<class Kind>(const Kind& product) -> Course {
    if constexpr (Kind::has_assets) {
      throw std::logic_error("this engine takes one asset");
    } else {
      return product.plan(contract, market, [&](const auto& payoff, const Course& own) {
        row.payoff = AnyPayoff(payoff);
        return own;
      });
    }
  });
  plan_course(contract, method, market, course, nullptr, row, notes, spans);
}

}  // namespace

void plan_course(const Contract& contract, const Method& method, const Market& market, const Course& course,
                 Life* life, PathRow& row, PathNotes& notes, std::vector<Span>& spans) {
  Terms terms = contract;
  terms.maturity = greater(terms.maturity, least_years);
  terms.vol = greater(terms.vol, least_vol);
  row.model = course.is_settled ? AnyModel(BlackScholes{}) : simplest_model(contract, market.model);
  ModelTraits model = market.model;
  if (row.model.is<BlackScholes>()) model.steps_per_year = model.gamma_steps_per_year = 0;

  const Schedule schedule(terms, course, model, method);
  const auto own_spans = [&] { return std::span(spans).subspan(row.first_span); };
  const auto cut_into = [&](u32 parts) {
    spans.resize(row.first_span);
    life != nullptr ? life->add_spans(schedule, spans, parts) : schedule.add_spans(spans, parts);
  };
  Rarity rarity;
  if (!course.is_settled && may_be_rare(terms, course.goal, market)) {
    cut_into(Schedule::tilt_parts);
    Dynamics dynamics{terms, row.model};
    if (life != nullptr) {
      dynamics.terms_in = [&](const Span& span) -> const Terms& {
        return life->terms_in(static_cast<std::size_t>(&span - own_spans().data()));
      };
    }
    rarity = rarity_of(dynamics, course.goal, own_spans());
  }
  const bool is_negligible = rarity.size > Rarity::most;
  const bool tilts_early = model.is_local && course.watching == Course::at_maturity && !market.wants_control;
  if (rarity.size < (tilts_early ? Rarity::least_if_dear : Rarity::least) || is_negligible ||
      rarity.tilt == 0) {
    rarity = {};
    cut_into(1);
    // A tilt of 1 measures in assets, in which such a payoff is bounded.
    if (course.is_below_price && !course.is_bounded && !is_negligible &&
        model.deviation > widest_direct_call && model.steps_per_year == 0)
      rarity = {.tilt = 1, .later_tilt = 1};
  }
  const Stepping stepping = schedule.stepping(own_spans());

  const double discount = discount_of(terms);
  const double scale =
      greater(asset_of(terms),
              greater(1.0, discount) * greater(terms.spot, greater(terms.strike, course.largest_amount)));
  row.inputs = {terms.spot, terms.maturity, terms.rate, terms.dividend, terms.vol, discount};
  row.pivot = course.pivot;
  row.control_mean = course.control_mean;
  row.tilt = rarity.tilt;
  row.later_tilt = rarity.later_tilt;
  row.rarity = rarity.size;
  // An untilted payoff passes 2^50 times the scale once in 2^50 paths at most.
  row.bound = 0x1p56 * scale;
  row.sum = FixedSum(row.bound);
  row.sum_of_squares = FixedSum(row.bound * row.bound);
  row.spans = static_cast<u32>(own_spans().size());
  row.levels = stepping.levels;
  row.check = stepping.check;
  row.watches_steps = course.watching == Course::at_each_step || course.watching == Course::through_bridges ||
                      row.model.is<LocalVol>();
  row.has_control = market.wants_control && rarity.tilt == 0 && model.deviation > 0 && !course.is_settled;
  const u64 jumps = row.model.is<Merton>() && row.watches_steps
                        ? static_cast<u64>(row.model.as<Merton>().jump_rate * terms.maturity)
                        : 0;
  row.units = units_of(row, steps_of(own_spans(), row.grid(0, Grid::price)) + jumps);

  const bool is_tamed = course.is_bounded || course.is_settled || is_negligible ||
                        (lesser(rarity.tilt, rarity.later_tilt) >= 1 &&
                         (course.watching == Course::at_maturity || course.is_below_price));
  // There the whole life is the opening, which leaves nothing of a jump.
  const bool is_smoothed =
      method.greeks && course.watching == Course::at_maturity && contract.vol > 0 && !model.is_rough &&
      std::ranges::all_of(own_spans(), [](const Span& span) { return span.open_legs != 0; });
  notes = {
      .sure = course.sure,
      .scale = scale,
      .jump = discount * course.jump,
      .jump_chance = is_smoothed ? 0 : jump_chance(terms, market, course),
      .deviation = model.deviation,
      .tail_deviation = is_tamed ? 0 : model.tail_deviation,
      .bias = method.greeks ? model.bias : 0,
      .bias_per_gap = stepping.bias_per_gap,
      .is_settled = course.is_settled,
      .is_linear = course.is_linear || (model.deviation == 0 && course.watching == Course::through_bridges &&
                                        terms.rate * course.largest_amount * course.jump == 0),
      .is_one_signed = course.pivot == 0 || course.goal.kind != Goal::none,
      .is_negligible = is_negligible};
  notes.sure.cash += course.pivot;
}

Market market_of(const Contract& contract) {
  return {contract.model.visit([&](const auto& model) { return model.traits(contract); }),
          contract.model.is<BlackScholes>(), [&contract] {
            return contract.model.visit([&](const auto& model) { return model.legs(contract); });
          }};
}

void plan_row(const Contract& contract, const Method& method, PathRow& row, PathNotes& notes,
              std::vector<Span>& spans) {
  row.key = stream_key(method.seed, contract.id);
  row.first_span = static_cast<u32>(spans.size());
  Market market = market_of(contract);
  market.wants_control = method.control;
  plan_in(market, contract, method, row, notes, spans);
  if (notes.tail_deviation <= widest_direct_call || !row.payoff.is<FinalPayoff>()) return;
  market.avoids_calls = true;
  plan_in(market, contract, method, row, notes, spans);
}

Reading reading_of(const Contract& contract, const Method& method, const PathRow& row,
                   const PathNotes& notes) {
  const double weight = notes.is_settled ? 0 : exp(-row.rarity);
  const double deviation = std::clamp(notes.deviation, 1e-12, 1.0);
  const double path_size = greater(notes.jump, notes.scale * deviation);
  const double years = row.inputs.maturity;
  const auto scaled = [&](double size) {
    return Reading::EachSeries{size,
                               0,
                               size / deviation,
                               size / deviation / deviation,
                               size * sqrt(years) / deviation,
                               size / years,
                               size * years / deviation};
  };
  return {.sum = row.sum,
          .sum_of_squares = row.sum_of_squares,
          .factors = {weight, 0, weight, notes.is_linear ? 0 : weight, weight, weight, weight},
          .sure = notes.sure,
          .path_sizes = scaled(path_size),
          .jumps = scaled(notes.jump),
          .jump_chance = notes.jump_chance / greater(weight, tiny),
          .resolution = notes.scale * (method.greeks ? 1e-12 : 1e-15),
          .bias = notes.bias,
          .vast = notes.scale * (notes.deviation == 0 ? 1e6 : 1e13),
          .tail_deviation = notes.tail_deviation,
          .control_tail_deviation = market_of(contract).model.tail_deviation,
          .unseen = notes.is_negligible ? notes.scale * exp(-Rarity::most) : 0,
          .bias_per_gap = notes.bias_per_gap,
          .has_fine_check = row.check == Grid::fine_check,
          .has_control = row.has_control,
          .is_certain = notes.deviation == 0 || notes.is_settled,
          .is_one_signed = notes.is_one_signed};
}

double steps_taken(const PathRow& row, std::span<const Span> spans, u64 samples) {
  double steps = 0;
  u64 first = 0;
  for (u32 level = 0; first < samples; ++level) {
    const u64 end = level == row.levels.last
                        ? samples
                        : lesser(samples, u64{1} << (row.levels.first_bits + level * row.levels.more_bits));
    auto each = static_cast<double>(steps_of(spans, row.grid(level, Grid::price)));
    if (row.check != Grid::price && level >= row.levels.first_checked) {
      each += static_cast<double>(steps_of(spans, row.grid(level, row.check))) /
              (row.check == Grid::fine_check ? PathRow::units_per_fine_check : 1);
    }
    steps += each * static_cast<double>(end - first);
    first = end;
  }
  return steps;
}

}  // namespace furrow::jobs::price
