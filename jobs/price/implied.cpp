#include "price/implied.hpp"

#include "price/market/surface.hpp"

namespace furrow::jobs::price {

double strike_on_surface(const Contract& contract, const Setting& setting, const Outlook& outlook) {
  const bool is_weighted = contract.product.is<Basket>() || contract.product.is<SpreadOption>();
  const double strike = !is_weighted                ? contract.strike
                        : setting.assets.size() > 1 ? 0
                                                    : contract.strike / setting.assets.front().weight;
  return strike > 0 ? strike : outlook.forward(contract.maturity);
}

double implied_vol_of(const Contract& contract, const Setting& setting, std::size_t asset, Bump bump) {
  const Outlook outlook(setting, asset, bump);
  return outlook.asset().surface->implied_vol(outlook, contract.maturity,
                                              strike_on_surface(contract, setting, outlook));
}

double horizon_of(const Contract& contract, const Asset& asset) {
  if (!asset.surface) return contract.maturity;
  const std::vector<VolQuote>& quotes = asset.surface->quotes();
  const auto next = std::ranges::lower_bound(quotes, contract.maturity, {}, &VolQuote::maturity);
  return next == quotes.end() ? contract.maturity : next->maturity;
}

int cash_points(const Contract& contract, const Asset& asset) {
  const auto end = std::ranges::upper_bound(asset.later_cash, horizon_of(contract, asset), {}, &Point::time);
  return static_cast<int>(std::ssize(asset.cash) + (end - asset.later_cash.begin()));
}

}  // namespace furrow::jobs::price
