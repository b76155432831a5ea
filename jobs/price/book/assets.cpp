#include "price/book/assets.hpp"

#include <spdlog/fmt/fmt.h>

#include "price/book/correlations.hpp"
#include "price/book/curves.hpp"
#include "price/book/lists.hpp"
#include "price/implied.hpp"

namespace furrow::jobs::price {
namespace {

constexpr std::array<std::string_view, 4> quanto_columns = {"foreign_rate", "fx_vol", "fx_correlation",
                                                            "fx_fixed"};
/// More would take a geometric basket out of a double's range.
constexpr double most_geometric_weight = 10;

double weight_in(const Row& row, std::string_view column) {
  return number_between(row, column, -largest_price, largest_price);
}

void read_spots(const Row& row, const Underlyings& underlyings, Setting& setting) {
  const AssetCell cell(row, "spot", underlyings.size());
  for (std::size_t place = 0; place < underlyings.size(); ++place) {
    Asset& asset = setting.assets.emplace_back();
    asset.name = underlyings.name(place);
    asset.spot = row.has("spot") ? cell.figure(place, price_in)
                                 : underlyings.require(place, Quote::spot, "spot").points.front().value;
  }
}

void read_quanto(const Row& row, Setting& setting) {
  const auto* const stated = std::ranges::find_if(
      quanto_columns, [&](std::string_view column) { return !is_void(row.text(column)); });
  if (stated == quanto_columns.end()) return;
  for (const std::string_view column : quanto_columns) {
    if (is_blank(row.text(column))) {
      row.refuse(*stated,
                 fmt::format("makes a quanto, but the row has no {}; a quanto needs all of foreign_rate, "
                             "fx_vol, fx_correlation and fx_fixed",
                             column));
    }
  }
  const std::size_t count = setting.assets.size();
  const AssetCell rates(row, "foreign_rate", count);
  const AssetCell vols(row, "fx_vol", count);
  const AssetCell correlations(row, "fx_correlation", count);
  const AssetCell fixed(row, "fx_fixed", count);
  setting.is_quanto = true;
  setting.fx_fixed = fixed.figure(0, price_in);
  for (std::size_t place = 0; place < count; ++place) {
    Asset& asset = setting.assets[place];
    asset.foreign_rate = rates.figure(place, rate_in);
    asset.fx_covariance = vols.figure(place, vol_in) * correlations.figure(place, correlation_in);
    if (fixed.figure(place, price_in) != setting.fx_fixed)
      row.refuse("fx_fixed",
                 "multiplies the whole payoff, so it is one figure; put each asset's in its weight");
  }
}

void read_heston(const Row& row, Setting& setting) {
  const std::size_t count = setting.assets.size();
  const AssetCell v0(row, "heston_v0", count);
  const AssetCell kappa(row, "heston_kappa", count);
  const AssetCell theta(row, "heston_theta", count);
  const AssetCell xi(row, "heston_xi", count);
  const AssetCell rho(row, "heston_rho", count);
  for (std::size_t place = 0; place < count; ++place) {
    const std::array parts{v0.of(place), kappa.of(place), theta.of(place), xi.of(place), rho.of(place)};
    Terms terms;
    setting.assets[place].heston = Heston::read(row, terms);
    setting.assets[place].vol.points = {{0, terms.vol}};
  }
}

void read_jumps(const Row& row, Contract& contract) {
  const CellPart vol(row, "vol",
                     "0");  // The asset has its vol, which may be from a curve or from the market.
  contract.model = AnyModel(Merton::read(row, contract));
}

/// Local vol needs a surface of every asset. One with a flat vol or a curve gets a surface with no smile.
std::shared_ptr<const Surface> level_surface(const Asset& asset, double maturity) {
  std::vector<VolQuote> quotes;
  for (const Point& point : asset.vol.points) {
    if (point.time > 0) quotes.push_back({point.time, asset.spot, point.value});
  }
  if (quotes.empty())
    quotes.push_back({greater(maturity, 1 / days_in_year), asset.spot, asset.vol.points.front().value});
  return std::make_shared<const Surface>(std::move(quotes));
}

/// Settles the model, and gives each asset that has a surface its implied vol.
void read_surfaces(const Row& row, const Underlyings& underlyings, SurfaceChecks& checks, Contract& contract,
                   Setting& setting) {
  const bool has_surface =
      std::ranges::any_of(setting.assets, [](const Asset& asset) { return asset.surface != nullptr; });
  if (has_surface && !row.has("model") && !contract.product.is<European>())
    contract.model = AnyModel(LocalVol{});
  if (!has_surface && contract.model.is<LocalVol>())
    row.refuse(
        "model",
        "needs a surface: give the row's underlying vols by maturity and strike, in the file of --market");

  for (std::size_t place = 0; place < setting.assets.size(); ++place) {
    Asset& asset = setting.assets[place];
    if (!asset.surface && contract.model.is<LocalVol>()) {
      if (std::ranges::min(asset.vol.points, {}, &Point::value).value == 0)
        underlyings.refuse(place, "a vol", "is 0, which local-vol cannot take; name the model black-scholes");
      asset.surface = level_surface(asset, contract.maturity);
    }
    if (!asset.surface) {
      asset.later_cash.clear();
      if (asset.cash.empty()) asset.is_cash_quoted = false;
      continue;
    }
    if (contract.model.is<Merton>())
      row.refuse("model", "needs the vol between its jumps, which is no implied vol; fill in the row's vol");
    const std::string& fault = checks.fault(setting, place, contract.model.is<LocalVol>());
    if (!fault.empty()) underlyings.refuse(place, "vols", fmt::format("cannot be used: {}", fault));
    asset.vol.points = {{0, implied_vol_of(contract, setting, place)}};
  }
}

void read_weights(const Row& row, const Contract& contract, Setting& setting) {
  std::vector<Asset>& assets = setting.assets;
  if (contract.product.is<Autocall>()) {
    const bool is_stated = !is_blank(row.text("initial"));
    const AssetCell cell(row, "initial", assets.size());
    for (std::size_t place = 0; place < assets.size(); ++place)
      assets[place].weight = 1 / (is_stated ? cell.figure(place, price_in) : assets[place].spot);
    return;
  }
  const bool is_basket = contract.product.is<Basket>();
  if (!is_basket && !contract.product.is<SpreadOption>()) return;
  if (is_blank(row.text("weights"))) {
    if (!is_basket && assets.size() != 2)
      row.refuse("product", "needs weights, such as 1 -1 -1, unless it is on two assets");
    for (Asset& asset : assets) asset.weight = is_basket ? 1 / static_cast<double>(assets.size()) : 1;
    if (!is_basket) assets.back().weight = -1;
    return;
  }
  const AssetCell cell(row, "weights", assets.size());
  double size = 0;
  for (std::size_t place = 0; place < assets.size(); ++place)
    size += std::fabs(assets[place].weight = cell.figure(place, weight_in));
  if (size == 0) row.refuse("weights", "gives no asset a weight");
  if (is_basket && contract.product.as<Basket>().index == Index::product && size > most_geometric_weight) {
    row.refuse("weights",
               fmt::format("are the powers of a geometric basket, and sum to more than {:g}; write shares, "
                           "such as 0.5 or 50%",
                           most_geometric_weight));
  }
}

void read_correlations(const Row& row, const Underlyings& underlyings, Setting& setting) {
  const std::size_t count = setting.assets.size();
  if (count == 1) {
    if (!is_void(row.text("correlation")) && row.try_number("correlation") != 1.0)
      row.refuse("correlation",
                 "needs several assets, and the row has one; list their spots with spaces, as in 100 105");
    return;
  }
  const bool is_own = !is_blank(row.text("correlation"));
  setting.correlations = is_own ? correlations_in(row, count) : underlyings.correlations();
  settle_correlations(row, is_own ? "correlation" : underlyings.column(), setting.correlations, count);
}

}  // namespace

Setting read_assets(const Row& row, const Underlyings& underlyings, const Surroundings& surroundings,
                    Contract& contract) {
  Setting setting;
  read_spots(row, underlyings, setting);
  if (contract.model.is<Merton>() && underlyings.size() > 1)
    row.refuse("model",
               "is not covered on several assets, since no column says how their jumps go together; use "
               "black-scholes or heston");
  read_quanto(row, setting);
  read_weights(row, contract, setting);
  read_correlations(row, underlyings, setting);

  const Curves curves(row, underlyings, surroundings.today, contract.maturity);
  curves.read_rate(setting);
  curves.read_dividends(setting);
  if (contract.model.is<Heston>()) {
    read_heston(row, setting);
  } else {
    if (contract.model.is<LocalVol>() && !surroundings.quotes)
      row.refuse("model", "needs a surface of vols, which comes from --market");
    curves.read_vols(setting, contract.model.is<LocalVol>());
  }
  read_surfaces(row, underlyings, surroundings.surface_checks, contract, setting);
  if (contract.model.is<Merton>()) read_jumps(row, contract);
  return setting;
}

}  // namespace furrow::jobs::price
