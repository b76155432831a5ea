#include "price/book/identity.hpp"

#include "price/market/surface.hpp"

namespace furrow::jobs::price {
namespace {

bool is_past_unwatched_barrier(const Contract& contract) {
  if (!contract.product.is<Barrier>()) return false;
  const auto& barrier = contract.product.as<Barrier>();
  return barrier.is_past(contract) && !barrier.is_hit(contract);
}

void add_list(Hash& hash, const std::vector<double>& numbers) {
  hash.add(u64{numbers.size()});
  for (const double number : numbers) hash.add(number);
}

void add_list(Hash& hash, const std::vector<Point>& points) {
  hash.add(u64{points.size()});
  for (const Point& point : points) hash.add(point.time).add(point.value);
}

/// Those that the product's `numbers` have no room for.
template <class Kind>
void add_further_terms(Hash& hash, const Kind& kind) {
  if constexpr (std::is_same_v<Kind, Asian>) {
    if (kind.is_floating) hash.add("floating");
  } else if constexpr (std::is_same_v<Kind, Barrier>) {
    if (kind.was_hit) hash.add("was hit");
  } else if constexpr (std::is_base_of_v<OnIndex, Kind>) {
    hash.add(static_cast<u64>(kind.index));
    add_further_terms(hash, kind.barrier);
  } else if constexpr (std::is_same_v<Kind, Autocall>) {
    hash.add(kind.put_strike).add(u64{kind.missed_coupons}).add(u64{kind.has_memory});
  }
}

void add_setting(Hash& hash, const Setting& setting) {
  add_list(hash, setting.rate.points);
  hash.add(u64{setting.assets.size()});
  for (const Asset& asset : setting.assets) {
    for (const double number : {asset.spot, asset.weight, asset.foreign_rate, asset.fx_covariance})
      hash.add(number);
    for (const double number : asset.heston.numbers()) hash.add(number);
    for (const auto* points : {&asset.dividend.points, &asset.vol.points, &asset.cash, &asset.later_cash})
      add_list(hash, *points);
    hash.add(u64{asset.is_cash_quoted}).add(asset.surface ? asset.surface->hash() : 0);
  }
  for (const auto* numbers : {&setting.correlations, &setting.dates, &setting.autocall_levels})
    add_list(hash, *numbers);
  hash.add(u64{setting.is_quanto})
      .add(setting.fx_fixed)
      .add(u64{setting.past_fixings})
      .add(setting.past_average);
}

}  // namespace

bool says_more_than_terms(const Setting& setting) {
  const Asset& asset = setting.assets.front();
  const auto has_times = [](const auto& curve) { return curve.points.back().time != 0; };
  return setting.has_events() || asset.surface || asset.weight != 1 || has_times(setting.rate) ||
         has_times(asset.dividend) || has_times(asset.vol);
}

void add_to(Hash& hash, const Contract& row) {
  hash.add(row.id)
      .add(u64{row.product.place()})
      .add(u64{row.model.place()})
      .add(u64{row.is_call})
      .add(u64{row.fixings});
  for (const double number :
       {row.spot, row.strike, row.maturity, row.rate, row.dividend, row.vol, row.first_fixing})
    hash.add(number);
  const auto numbers = [](const auto& kind) { return kind.numbers(); };
  for (const double number : row.product.visit(numbers)) hash.add(number);
  for (const double number : row.model.visit(numbers)) hash.add(number);
  // Stored runs that took such a row for hit have the hash without this, so their work is never added to.
  if (is_past_unwatched_barrier(row)) hash.add("not hit");

  // A row with none of these has the hash that stored runs know it by.
  if (row.exercises != 0) hash.add("exercises").add(u64{row.exercises});
  row.product.visit([&](const auto& kind) { add_further_terms(hash, kind); });
  if (row.setting && says_more_than_terms(*row.setting)) add_setting(hash, *row.setting);
}

void add_position_to(Hash& hash, const Contract& row) {
  hash.add(row.position);
  if (!row.setting) return;
  for (const Asset& asset : row.setting->assets) {
    if (!asset.name.empty()) hash.add(asset.name);
  }
}

}  // namespace furrow::jobs::price
