// The one vol that a row takes from an asset's surface, and how far into the market that makes it look.
#pragma once

#include "price/contract.hpp"
#include "price/market/outlook.hpp"

namespace furrow::jobs::price {

/// The row's own, or else the forward: the strike of a basket or a spread of several is no price of any one
/// asset.
double strike_on_surface(const Contract& contract, const Setting& setting, const Outlook& outlook);

double implied_vol_of(const Contract& contract, const Setting& setting, std::size_t asset, Bump bump = {});

/// The last time whose forward counts. Between two maturities of a surface, that is the later one.
double horizon_of(const Contract& contract, const Asset& asset);

/// How many of the asset's cash dividends fall up to its horizon.
int cash_points(const Contract& contract, const Asset& asset);

}  // namespace furrow::jobs::price
