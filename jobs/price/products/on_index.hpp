// Calls and puts on one figure of several assets' prices, which is their index.
#pragma once

#include "price/products/barrier.hpp"

namespace furrow::jobs::price {

enum class Index : std::uint8_t {
  highest,
  lowest,
  sum,      ///< Of weight × price.
  product,  ///< Of price to the power of the weight.
};

struct OnIndex : Product {
  static constexpr bool has_assets = true;

  Index index;
  Barrier barrier;  ///< On the index, on the row's fixings. A level of 0: none.
};

struct BestOf : OnIndex {
  static constexpr const char* name = "best-of";
};

struct WorstOf : OnIndex {
  static constexpr const char* name = "worst-of";
};

struct Basket : OnIndex {
  static constexpr const char* name = "basket";
};

struct SpreadOption : OnIndex {
  static constexpr const char* name = "spread";
};

}  // namespace furrow::jobs::price
