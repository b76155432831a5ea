#include "price/dated/dated_plan.hpp"

#include "price/dated/timeline.hpp"

namespace furrow::jobs::price {
namespace {

/// With a setting, and with nothing in its terms that is settled already.
Contract as_simulated(const Contract& given) {
  Contract contract = given;
  contract.setting = setting_of(given);
  const Asset& asset = contract.setting->assets[0];
  if (contract.model.is<LocalVol>() && (!asset.surface || contract.maturity == 0))
    contract.model = AnyModel(BlackScholes{});
  if (contract.product.is<Barrier>() && contract.fixings == 0) {
    // A continuous barrier has seen the price before today's dividend.
    Barrier barrier = contract.product.as<Barrier>();
    if (barrier.side < 0 && asset.spot >= barrier.level) barrier.level = lesser(barrier.level, contract.spot);
    contract.product = AnyProduct(barrier);
  }
  return contract;
}

Market dated_market(const Calendar& calendar, const Contract& sketch, const Method& method) {
  Market market = market_of(sketch);
  market.is_dated = true;
  market.fixes_at_maturity = sketch.fixings == 0 || calendar.fixes_at_maturity();
  const bool knows_forward = !calendar.setting().is_quanto || !calendar.has_random_vol();
  const bool has_control = !sketch.product.is<Asian>() || !calendar.later_fixings().empty() ||
                           (sketch.fixings == 0 && calendar.setting().past_fixings == 0);
  market.wants_control = method.control && knows_forward && has_control;
  return market;
}

Course product_course(const Contract& sketch, const Market& market, AnyPayoff& payoff) {
  return sketch.product.visit([&]<class Kind>(const Kind& product) -> Course {
    if constexpr (Kind::has_assets) {
      throw std::logic_error("this engine takes one asset");
    } else {
      return product.plan(sketch, market, [&](const auto& own, const Course& course) {
        payoff = AnyPayoff(own);
        return course;
      });
    }
  });
}

/// For any product but an Asian.
Course dated_course(const Calendar& calendar, const Contract& sketch, const Market& market,
                    const Method& method, AnyPayoff& payoff) {
  double control_mean = 0;
  if (market.wants_control) {
    const Contract plain = calendar.sketch(false);
    control_mean = product_course(plain, dated_market(calendar, plain, method), payoff).control_mean;
  }
  Course course = product_course(sketch, market, payoff);
  course.control_mean = control_mean;
  if (calendar.pays_cash() || market.model.is_local) course.is_linear = false;
  return course;
}

Stencil stencil_of(const Contract& contract, const Course& course, const Timeline& timeline) {
  if (course.watching != Course::through_bridges) return {timeline.smooth_deviation(), HUGE_VAL};
  return {timeline.smooth_deviation(), course.room,
          contract.product.is<Barrier>() ? contract.product.as<Barrier>().side
                                         : -contract.product.as<Lookback>().side};
}

void choose_smoothing(const Method& method, DatedRow& row) {
  constexpr std::uint8_t first_bits = 16;
  constexpr std::uint8_t last_level = 16;
  // Sobol's noise is less, and falls faster.
  row.narrowing = {first_bits, static_cast<std::uint8_t>(method.sobol ? 2 : 4), last_level};
  // Far in a tail, a density falls faster.
  row.first_smoothing = (method.sobol ? 0.5 : 0.8) / sqrt(sqrt(greater(1.0, row.rarity)));
}

void choose_tables(const Case& own, const Setting& setting, DatedPlan& plan) {
  if (own.pass.purpose == Pass::price || bumps_todays_cash(own)) {
    plan.tables[higher_spot_vols] = shared_local_vols(setting, 0, Bump{Bump::spot}.by(table_spot_step));
    plan.tables[lower_spot_vols] = shared_local_vols(setting, 0, Bump{Bump::spot}.by(-table_spot_step));
  }
  if (own.pass.vol.what != Bump::none)
    plan.tables[vol_slopes] = shared_local_vol_slopes(setting, 0, own.pass.vol);
  if (own.pass.rate.what != Bump::none && !bumps_todays_cash(own))
    plan.tables[rate_slopes] = shared_local_vol_slopes(setting, 0, own.pass.rate);
}

}  // namespace

bool bumps_todays_cash(const Case& own) {
  const Bump& bump = own.pass.rate;
  return bump.what == Bump::cash && bump.point >= 0 &&
         dividend_at(own.contract->setting->assets[0], static_cast<std::size_t>(bump.point)).time == 0;
}

DatedPlan plan_dated(const Case& own, const Method& method) {
  const Contract contract = as_simulated(*own.contract);
  const Calendar calendar(contract);
  const Contract sketch = calendar.sketch(true);
  const Market market = dated_market(calendar, sketch, method);

  DatedPlan plan{};
  DatedRow& row = plan.row;
  row.key = stream_key(method.seed, contract.id);
  std::optional<Averaging> averaging;
  if (contract.product.is<Asian>()) averaging.emplace(calendar);
  const Course course = averaging ? averaging->plan(sketch, market, row.payoff)
                                  : dated_course(calendar, sketch, market, method, row.payoff);
  const bool is_local = contract.model.is<LocalVol>() && !course.is_settled;
  if (is_local) plan.tables[own_vols] = shared_local_vols(calendar.setting(), 0);

  // With Greeks, Merton's jumps are drawn another way, and a scenario must keep to the price's paths.
  const bool is_scenario = own.pass.purpose == Pass::scenario;
  row.has_greeks = method.greeks && (!is_scenario || contract.model.is<Merton>());
  const Pass pass = method.greeks && !is_scenario ? own.pass : Pass{.vol = {}, .rate = {}};
  Timeline timeline(calendar, pass, course, market.model, averaging ? &*averaging : nullptr,
                    plan.tables[own_vols].get());
  plan_course(sketch, method, market, course, &timeline, row, plan.notes, plan.spans);
  plan.periods = timeline.periods();

  const double discount = row.inputs.discount;
  const double rate_slope = slope_by(
      pass.rate, [&](const Bump& bump) { return calendar.outlook(bump).interest(contract.maturity); });
  row.more.discount = {discount, {{-discount * calendar.outlook().rate_at(0), -discount * rate_slope}}};
  if (calendar.setting().is_quanto && calendar.has_random_vol())
    row.more.fx_covariance = calendar.asset().fx_covariance;
  if (row.has_greeks) {
    row.more.has_opening = timeline.has_opening();
    choose_smoothing(method, row);
    if (own.pass.purpose == Pass::price && (is_local || course.watching == Course::through_bridges))
      row.stencil = stencil_of(contract, course, timeline);
    if (is_local) choose_tables(own, calendar.setting(), plan);
  }
  return plan;
}

}  // namespace furrow::jobs::price
