#include "price/risk_plan.hpp"

#include <bit>

#include "price/assets/choices.hpp"
#include "price/implied.hpp"
#include "price/market/surface.hpp"

namespace furrow::jobs::price {
namespace {

void add_points(std::vector<Bump>& bumps, Bump::What what, int points) {
  for (int point = 0; point < points; ++point) bumps.push_back({what, point});
}

/// Wide enough to leave a difference of deltas little noise, and narrow beside the first date's spread.
double spot_move_for_gamma(const Contract& contract, const Asset& asset) {
  const std::vector<double>& dates = contract.setting->dates;
  const auto first = std::ranges::upper_bound(dates, 0.0);
  const double years = first == dates.end() ? contract.maturity : *first;
  return std::clamp(0.15 * sqrt(asset.vol.mean(contract.maturity) * years), 1e-3, 0.05);
}

}  // namespace

bool has_dividend_in_rho(const Contract& contract) {
  if (contract.setting && contract.setting->is_quanto) return false;
  if (!contract.product.is<Barrier>()) return true;
  const auto& barrier = contract.product.as<Barrier>();
  return barrier.rebate == 0 || barrier.knocks_in;
}

int vol_points(const Contract& contract, const Asset& asset) {
  if (!contract.model.is<LocalVol>())
    return asset.vol.is_flat() ? 0 : asset.vol.points_until(contract.maturity);
  const std::vector<VolQuote>& quotes = asset.surface->quotes();
  const auto end = std::ranges::upper_bound(quotes, horizon_of(contract, asset), {}, &VolQuote::maturity);
  return static_cast<int>(end - quotes.begin());
}

std::vector<RiskPass> risk_passes(const Contract& contract, const Method& method, Route route) {
  std::vector<Bump> vols;
  std::vector<Bump> rates;
  std::vector<RiskPass> passes;
  const bool takes_paths = route == Route::flat_paths || route == Route::dated_paths;
  if (takes_paths && !has_dividend_in_rho(contract)) rates.push_back({Bump::dividend});

  if (contract.setting && !is_flat(route)) {
    const Setting& setting = *contract.setting;
    int most_vols = 0;
    int most_rates = 0;
    int most_yields = 0;
    int most_cash = 0;
    // Local vols feel the market beyond the maturity. What one implied vol does there needs no pass.
    const bool looks_beyond = contract.model.is<LocalVol>();
    for (const Asset& asset : setting.assets) {
      const double horizon = looks_beyond ? horizon_of(contract, asset) : contract.maturity;
      const int cash = looks_beyond ? cash_points(contract, asset) : static_cast<int>(asset.cash.size());
      most_vols = greater(most_vols, vol_points(contract, asset));
      most_rates = greater(most_rates, curve_points(setting.rate, horizon));
      most_yields = greater(most_yields, curve_points(asset.dividend, horizon));
      if (asset.is_cash_quoted) most_cash = greater(most_cash, cash);
    }
    add_points(vols, Bump::vol, most_vols);
    add_points(rates, Bump::rate, most_rates);
    add_points(rates, Bump::dividend, most_yields);
    add_points(rates, Bump::cash, most_cash);
  }

  // A pairing takes the place of a pass's vegas.
  const std::size_t pairings =
      route == Route::assets && !is_steady(contract, method) ? contract.setting->assets.size() - 1 : 0;
  const std::size_t count = greater(vols.size() + pairings, rates.size());
  // All of a row's passes then cost eight times its price at most. A regression's each need a fit too.
  const std::size_t whole_passes = route == Route::assets && contract.exercises != 0 ? 1 : 4;
  const auto thinning = static_cast<u32>(std::bit_floor(greater<std::size_t>(count / whole_passes, 1)));
  for (std::size_t number = 0; number < count; ++number) {
    const bool pairs = number >= vols.size() && number < vols.size() + pairings;
    passes.push_back({{.purpose = Pass::risk,
                       .vol = number < vols.size() ? vols[number] : Bump{},
                       .rate = number < rates.size() ? rates[number] : Bump{},
                       .pairing = pairs ? static_cast<int>(number - vols.size() + 1) : Pass::no_pairing,
                       .thinning = thinning}});
  }

  if (route == Route::assets && contract.model.is<LocalVol>()) {
    for (int asset = 0; const Asset& own : contract.setting->assets) {
      const double move = spot_move_for_gamma(contract, own);
      for (const double side : {1, -1})
        passes.push_back({{.purpose = Pass::risk, .vol = {}, .rate = {}}, asset, side * move});
      ++asset;
    }
  }
  return passes;
}

}  // namespace furrow::jobs::price
