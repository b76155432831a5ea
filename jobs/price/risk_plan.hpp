// The further pricings of a row that its risk needs.
//
// A price's own paths or grids give its Greeks by whole curves. Each further pass gives those by one point of
// the vols, and by one of the rates or dividends, for all of the row's assets at once.
#pragma once

#include "price/routing.hpp"

namespace furrow::jobs::price {

struct RiskPass {
  static constexpr int no_asset = -1;

  Pass pass;
  /// A pass for gamma moves this asset's spot by `spot_move` of itself, and its delta is read.
  int moved_asset = no_asset;
  double spot_move = 0;
};

std::vector<RiskPass> risk_passes(const Contract& contract, const Method& method, Route route);

/// Whether all is paid at maturity, and the rate and the yield count only through the discount and the carry.
/// Rho then tells what the yield does.
bool has_dividend_in_rho(const Contract& contract);

/// How many of the first points of the asset's vol curve or surface the row depends on. 0: it has no points.
int vol_points(const Contract& contract, const Asset& asset);

inline int curve_points(const RateCurve& curve, double maturity) {
  return curve.is_flat() ? 0 : curve.points_until(maturity);
}

}  // namespace furrow::jobs::price
