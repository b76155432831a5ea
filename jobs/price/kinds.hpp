// The lists of models and products. A new one is a file, and a name at the end of its list.
#pragma once

#include <algorithm>

#include "price/models/black_scholes.hpp"
#include "price/models/heston.hpp"
#include "price/models/merton.hpp"
#include "price/products/asian.hpp"
#include "price/products/barrier.hpp"
#include "price/products/digitals.hpp"
#include "price/products/european.hpp"
#include "price/products/lookback.hpp"

namespace furrow::jobs::price {

template <class... Kind>
struct Kinds {
  /// Calls work with a blank of the kind at `place`, in a kernel.
  template <class Work>
  FURROW_INLINE static void choose(u32 place, const Work& work) {
    u32 each = 0;
    static_cast<void>(((place == each++ && (work(Kind{}), true)) || ...));
  }

  /// Returns work(terms), with the terms as the kind at `place`.
  template <class Work>
  static auto visit(u32 place, const Parcel<4>& terms, const Work& work) {
    Parcel<6> padded;
    std::copy_n(terms.numbers.items, 4, padded.numbers.items);
    std::optional<std::common_type_t<decltype(work(Kind{}))...>> result;
    u32 each = 0;
    ((place == each++ ? void(result.emplace(work(padded.as<Kind>()))) : void()), ...);
    return std::move(result).value();
  }

  static std::vector<std::string_view> names() { return {Kind::name...}; }
  static std::vector<std::vector<std::string>> columns() { return {Kind::columns()...}; }
};

using Models = Kinds<BlackScholes, Heston, Merton>;
using Products = Kinds<European, CashDigital, AssetDigital, Asian, Barrier, Lookback>;

template <class Work>
auto with_model(const Contract& contract, const Work& work) {
  return Models::visit(contract.model, contract.model_terms, work);
}

template <class Work>
auto with_product(const Contract& contract, const Work& work) {
  return Products::visit(contract.product, contract.product_terms, work);
}

}  // namespace furrow::jobs::price
