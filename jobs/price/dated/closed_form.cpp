#include "price/dated/averaging.hpp"
#include "price/dated/solver.hpp"
#include "price/engine/plan.hpp"

namespace furrow::jobs::price {
namespace {

/// Before any fixed exchange rate.
std::optional<double> closed_form_by(const Calendar& calendar) {
  const Contract& contract = calendar.contract();
  if (calendar.setting().is_quanto && calendar.has_random_vol()) return std::nullopt;
  if (calendar.pays_cash()) return std::nullopt;
  if (contract.model.is<LocalVol>())
    return contract.product.is<European>() ? std::optional(black_scholes(calendar.sketch(false)))
                                           : std::nullopt;
  // A barrier may have been hit before today's dividend.
  if (contract.product.is<Barrier>() && calendar.asset().spot != contract.spot) return std::nullopt;
  if (contract.product.is<Asian>()) {
    if (!contract.product.as<Asian>().is_geometric || !contract.model.is<BlackScholes>()) return std::nullopt;
    return Averaging(calendar).geometric_price();
  }
  const Contract sketch = calendar.sketch(false);
  return contract.product.visit([&]<class Kind>(const Kind& product) -> std::optional<double> {
    if constexpr (Kind::has_assets) {
      return std::nullopt;
    } else {
      if (Kind::watches_path && calendar.setting().has_curves()) return std::nullopt;
      return product.closed_form(sketch, market_of(sketch));
    }
  });
}

}  // namespace

std::optional<double> dated_closed_form(const Contract& contract) {
  Contract own = contract;
  own.setting = setting_of(contract);
  const std::optional<double> value = closed_form_by(Calendar(own));
  return value ? std::optional(own.setting->fx_fixed * *value) : std::nullopt;
}

}  // namespace furrow::jobs::price
