#include "price/assets/choices.hpp"
#include "price/assets/plan.hpp"

namespace furrow::jobs::price::multi {
namespace {

/// One asset's figures, with their slopes by a pass's bumps.
class SlopedOutlook {
 public:
  SlopedOutlook(const Case& own, std::size_t asset, bool has_greeks)
      : setting_(*own.contract->setting), asset_(asset), plain_(setting_, asset) {
    if (!has_greeks) return;
    const Bump& rate = own.pass.rate;
    const bool is_of_dividend = rate.what == Bump::dividend || rate.what == Bump::cash;
    bumps_ = {Bump{Bump::spot}, own.pass.vol, Bump{}, is_of_dividend ? Bump{} : rate,
              own.pass.purpose == Pass::price ? Bump{Bump::dividend}
              : is_of_dividend                ? rate
                                              : Bump{}};
  }

  [[nodiscard]] const Outlook& plain() const { return plain_; }
  /// In the order of all_slopes. Time has none.
  [[nodiscard]] const std::array<Bump, slope_count<all_slopes>>& bumps() const { return bumps_; }

  template <u32 Slopes, class Figure>
  [[nodiscard]] Dual<Slopes, double> sloped(const Figure& figure, double per_year = 0) const {
    return dual<Slopes>(figure(plain_), [&]<u32 One>(By<One> /*which*/) {
      const Bump& bump = std::get<slope_count<all_slopes&(One - 1)>>(bumps_);
      if (bump.what == Bump::none) return One == by_time ? per_year : 0.0;
      const double size = 1e-6 * (bump.what == Bump::cash ? plain_.asset().spot : 1);
      return (figure(Outlook(setting_, asset_, bump.by(size))) -
              figure(Outlook(setting_, asset_, bump.by(-size)))) /
             (2 * size);
    });
  }

 private:
  const Setting& setting_;
  std::size_t asset_;
  Outlook plain_;
  std::array<Bump, slope_count<all_slopes>> bumps_{};
};

/// As the maturity grows, all dates move with it, so the first period alone grows.
void add_periods(const Contract& contract, std::span<const Stop> stops, const SlopedOutlook& outlook,
                 Plan& plan) {
  double start = 0;
  for (const Stop& stop : stops) {
    Period& period = plan.periods.emplace_back();
    period.end = stop.time;
    period.opens = start == 0 && stop.time > 0;
    period.years = input<by_time>(stop.time - start, period.opens ? 1.0 : 0.0);
    period.root_years = sqrt(period.years.value);
    const auto interest = [&](const Outlook& own) { return own.interest(stop.time); };
    period.discount =
        contract.setting->fx_fixed *
        exp(-outlook.sloped<money_slopes>(interest, stop.time > 0 ? outlook.plain().rate_at(0) : 0));
    period.is_date = stop.is_date;
    period.date = stop.date;
    start = stop.time;
  }
  plan.row.periods = static_cast<u32>(plan.periods.size());
}

AssetTerms terms_of(const Contract& contract, const SlopedOutlook& outlook, double unit) {
  const Asset& asset = outlook.plain().asset();
  AssetTerms terms{};
  terms.start = log_of_moderate(greater(outlook.plain().spot(), Terms::least_level * asset.spot) * unit);
  terms.weight = asset.weight;
  terms.vol = outlook.sloped<by_vol>([](const Outlook& own) { return own.vol_at(0); });
  terms.first_carry = outlook.plain().carry_at(0);
  terms.drift = terms.first_carry - terms.vol.value * terms.vol.value / 2;
  terms.fx_covariance = asset.fx_covariance;
  if (contract.model.is<Heston>()) {
    terms.heston = asset.heston;
    terms.per_xi = asset.heston.xi == 0 ? 0 : 1 / asset.heston.xi;
    terms.rho_rest = sqrt(1 - asset.heston.rho * asset.heston.rho);
  }
  terms.table = AssetTerms::no_table;
  std::ranges::fill(terms.slope_tables.items, AssetTerms::no_table);
  return terms;
}

void add_tables(const Setting& setting, std::size_t asset, const SlopedOutlook& outlook, Plan& plan) {
  AssetTerms& terms = plan.assets[asset];
  const Asset& own = setting.assets[asset];
  terms.table = plan.tables.size();
  plan.tables.push_back(shared_local_vols(setting, asset));
  for (int slope = 0; const Bump& bump : outlook.bumps()) {
    // Another asset may have more quotes.
    const bool is_beyond =
        bump.what == Bump::vol && bump.point >= static_cast<int>(own.surface->quotes().size());
    if (bump.what != Bump::none && !is_beyond) {
      terms.slope_tables[slope] = plan.tables.size();
      plan.tables.push_back(shared_local_vol_slopes(setting, asset, bump));
    }
    ++slope;
  }
}

/// Under local vol the forward has the cash dividends in it.
Leg leg_of(const Period& period, double start, const SlopedOutlook& outlook, double unit,
           const LocalVols* table) {
  const double middle = (start + period.end) / 2;
  const double ageing = period.opens ? outlook.plain().carry_at(0) : 0;
  Leg leg{};
  if (table != nullptr) {
    leg.carry = outlook.sloped<all_slopes>(
        [&](const Outlook& own) { return log_of_moderate(own.forward(period.end) / own.forward(start)); },
        ageing);
    const VolRow row = table->row_at(middle);
    leg.least_moneyness = row.least_moneyness;
    leg.columns_per_unit = row.columns_per_unit;
    leg.first_column = table->row_number(middle) * LocalVols::columns;
    return leg;
  }
  leg.carry = outlook.sloped<all_slopes>(
      [&](const Outlook& own) { return own.carried(period.end) - own.carried(start); }, ageing);
  leg.vol = outlook.sloped<by_vol>([&](const Outlook& own) { return own.vol_at(middle); });
  const std::vector<Point>& cash = outlook.plain().asset().cash;
  for (auto paid = std::ranges::upper_bound(cash, start, {}, &Point::time);
       paid != cash.end() && paid->time <= period.end; ++paid) {
    const auto place = static_cast<std::size_t>(paid - cash.begin());
    leg.cash =
        leg.cash + unit * outlook.sloped<by_dividend>([&](const Outlook& own) { return own.cash(place); });
  }
  return leg;
}

void add_matrices(const Setting& setting, bool steady, Plan& plan) {
  Matrix root = correlations_of(setting).lower_root();
  plan.notes.is_singular = root.is_singular();
  if (steady) {
    Matrix scaled(most_steady_assets);
    for (std::size_t row = 0; row < root.size(); ++row) {
      for (std::size_t column = 0; column <= row; ++column)
        scaled(row, column) = plan.assets[row].vol.value * root(row, column);
    }
    root = scaled;
    plan.assets.resize(most_steady_assets);
  }
  const Matrix inverse = steady ? root.lower_inverse().gram() : root.lower_inverse();
  plan.matrices = root.cells();
  plan.matrices.insert(plan.matrices.end(), inverse.cells().begin(), inverse.cells().end());
}

}  // namespace

void plan_market(const Case& own, std::span<const Stop> stops, bool has_greeks, bool steady, Plan& plan) {
  const Contract& contract = *own.contract;
  const Setting& setting = *contract.setting;
  const std::size_t assets = setting.assets.size();
  add_periods(contract, stops, SlopedOutlook(own, 0, has_greeks), plan);
  plan.legs.resize(steady ? 0 : plan.periods.size() * assets);
  for (std::size_t asset = 0; asset < assets; ++asset) {
    const SlopedOutlook outlook(own, asset, has_greeks);
    const double unit = contract.product.is<Autocall>() ? setting.assets[asset].weight : 1;
    plan.assets.push_back(terms_of(contract, outlook, unit));
    if (steady) continue;
    const LocalVols* table = nullptr;
    if (contract.model.is<LocalVol>()) {
      add_tables(setting, asset, outlook, plan);
      table = plan.tables[plan.assets[asset].table].get();
    }
    for (std::size_t place = 0; place < plan.periods.size(); ++place) {
      plan.legs[place * assets + asset] =
          leg_of(plan.periods[place], place == 0 ? 0 : plan.periods[place - 1].end, outlook, unit, table);
    }
  }
  add_matrices(setting, steady, plan);
}

}  // namespace furrow::jobs::price::multi
