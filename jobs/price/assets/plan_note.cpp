#include "price/assets/plan.hpp"

namespace furrow::jobs::price::multi {
namespace {

constexpr double never = 1e300;

/// A price that equals the amount but for rounding is at the level.
double level_of(const AssetRow& row, double amount) {
  if (row.index != Index::sum && amount == 0) return -never;
  const double level = row.note.up * (row.index == Index::sum ? amount : log_of_moderate(amount));
  return level - 1e-13 * (1 + std::fabs(level));
}

void add_edge(Period& period, double level) {
  const double* end = period.edges.items + period.edge_count;
  if (std::fabs(level) == never || std::find(std::cbegin(period.edges.items), end, level) != end) return;
  period.edges[static_cast<int>(period.edge_count++)] = level;
}

void plan_autocall(const Contract& contract, Plan& plan) {
  const auto& autocall = contract.product.as<Autocall>();
  const Setting& setting = *contract.setting;
  NoteTerms& note = plan.row.note;
  note = {.up = 1,
          .redemption = autocall.notional,
          .coupon = autocall.coupon * autocall.notional,
          .memory = autocall.has_memory ? 1.0 : 0.0,
          .missed_coupons = autocall.has_memory ? static_cast<double>(autocall.missed_coupons) : 0.0,
          .per_put_strike = autocall.knock_in == 0 ? 0 : 1 / autocall.put_strike,
          .is_autocall = true};
  note.knock_in_level = level_of(plan.row, autocall.knock_in);
  for (Period& period : plan.periods) {
    if (!period.is_date) continue;
    period.call_level = level_of(plan.row, setting.autocall_levels.at(period.date));
    period.coupon_level = level_of(plan.row, autocall.coupon_barrier);
    add_edge(period, period.call_level);
    if (note.coupon != 0) add_edge(period, period.coupon_level);
  }
  add_edge(plan.periods.back(), note.knock_in_level);
  plan.notes.jump =
      note.redemption + note.coupon * (note.missed_coupons + static_cast<double>(setting.dates.size()));
}

void plan_option(const Barrier& barrier, Plan& plan) {
  NoteTerms& note = plan.row.note;
  note.up = 1;
  if (barrier.level != 0 && barrier.was_hit && !barrier.knocks_in) plan.row.sign = 0;
  if (barrier.level == 0 || barrier.was_hit) return;
  note.up = -barrier.side;
  note.knocks_in = barrier.knocks_in;
  (barrier.knocks_in ? note.rebate_at_maturity : note.redemption) = barrier.rebate;
  for (Period& period : plan.periods) {
    period.call_level = level_of(plan.row, barrier.level);
    if (period.is_date) add_edge(period, period.call_level);
  }
  plan.notes.jump = barrier.rebate + std::fabs(barrier.level - plan.row.strike);
}

/// The density of paths at an edge is smooth over the level's move since the last date, and the jump there
/// over its move until the next. Where a vol can fall, both are sharper than the mean vol says.
void plan_edge_widths(const Contract& contract, const IndexSpread& spread, Plan& plan) {
  const double sharpness = plan.row.dynamics == AssetRow::heston      ? 2
                           : plan.row.dynamics == AssetRow::local_vol ? 1.5
                                                                      : 1;
  Period* previous = nullptr;
  for (Period& period : plan.periods) {
    if (!period.is_date && period.end != contract.maturity) continue;
    const double deviation = spread.deviation(previous == nullptr ? 0 : previous->end, period.end);
    // Nothing can cross an edge today.
    if (period.end == 0 || spread.deviation(0, period.end) == 0) period.edge_count = 0;
    period.per_spread = sharpness / greater(deviation, 0.01 * spread.deviation(0, period.end) + tiny);
    if (previous != nullptr)
      previous->per_spread =
          greater(previous->per_spread, lesser(period.per_spread, 4 * previous->per_spread));
    previous = &period;
  }
}

}  // namespace

void plan_note(const Contract& contract, const IndexSpread& spread, Plan& plan) {
  if (const OnIndex* option = option_in(contract)) {
    plan_option(option->barrier, plan);
  } else {
    plan_autocall(contract, plan);
  }
  plan_edge_widths(contract, spread, plan);
}

}  // namespace furrow::jobs::price::multi
