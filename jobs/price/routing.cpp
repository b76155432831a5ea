#include "price/routing.hpp"

#include "price/assets/solver.hpp"
#include "price/dated/solver.hpp"
#include "price/european.hpp"
#include "price/flat_solvers.hpp"
#include "price/grid/solver.hpp"
#include "price/implicit/solver.hpp"

namespace furrow::jobs::price {

Route route_of(const Case& own) {
  const Contract& contract = *own.contract;
  const Setting* setting = contract.setting.get();
  if (has_assets(contract)) return Route::assets;
  const bool is_black_scholes = contract.model.is<BlackScholes>();
  if (contract.exercises != 0) return is_black_scholes ? Route::grid : Route::implicit_grid;

  if (setting != nullptr) {
    if (is_black_scholes && contract.product.is<European>() && !setting->assets[0].cash.empty())
      return Route::grid;
    if (setting->has_events() || contract.model.is<LocalVol>() ||
        (watches_path(contract) && setting->has_curves()))
      return Route::dated_paths;
  }
  const bool is_floating = contract.product.is<Asian>() && contract.product.as<Asian>().is_floating;
  if (is_floating || own.pass.purpose == Pass::risk) return Route::dated_paths;
  return is_plain_european(contract) ? Route::european : Route::flat_paths;
}

MakeSolver* maker_for(Route route) {
  switch (route) {
    case Route::european:
      return make_european_solver;
    case Route::flat_paths:
      return make_flat_path_solver;
    case Route::dated_paths:
      return make_dated_solver;
    case Route::grid:
      return make_grid_solver;
    case Route::implicit_grid:
      return make_implicit_solver;
    case Route::assets:
      return make_assets_solver;
    default:
      throw std::logic_error("no solver has this route");
  }
}

std::optional<double> closed_form_of(const Contract& contract, Route route) {
  if (route == Route::dated_paths) return dated_closed_form(contract);
  return is_flat(route) ? flat_closed_form(contract) : std::nullopt;
}

}  // namespace furrow::jobs::price
