// The lists of models and products. A new one is a file, and a name at the end of its list.
#pragma once

#include "price/models/black_scholes.hpp"
#include "price/models/heston.hpp"
#include "price/models/local_vol.hpp"
#include "price/models/merton.hpp"
#include "price/one_of.hpp"
#include "price/products/asian.hpp"
#include "price/products/autocall.hpp"
#include "price/products/barrier.hpp"
#include "price/products/digitals.hpp"
#include "price/products/european.hpp"
#include "price/products/lookback.hpp"
#include "price/products/on_index.hpp"
#include "price/products/weighted_average.hpp"

namespace furrow::jobs::price {

using AnyModel = OneOf<BlackScholes, Heston, Merton, LocalVol>;
using AnyProduct = OneOf<European, CashDigital, AssetDigital, Asian, Barrier, Lookback, BestOf, WorstOf,
                         Basket, SpreadOption, Autocall>;
/// What the products' rows become for the engine.
using AnyPayoff = OneOf<FinalPayoff, AveragePayoff, BarrierPayoff<false>, BarrierPayoff<true>,
                        LookbackPayoff<false>, LookbackPayoff<true>, WeightedAveragePayoff>;

}  // namespace furrow::jobs::price
