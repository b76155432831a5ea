// A note on the lowest performance of its assets, which pays coupons and may be called early. Its dates and
// their levels are in the row's Setting.
#pragma once

#include "price/products/product.hpp"

namespace furrow::jobs::price {

struct Autocall : Product {
  static constexpr const char* name = "autocall";
  static constexpr bool has_assets = true;
  static constexpr bool needs_strike = false;

  double notional;
  double coupon;  ///< A share of the notional.
  double coupon_barrier;
  double knock_in;  ///< 0: none.
  double put_strike;
  u32 missed_coupons;
  bool has_memory;

  static Autocall read(const Row& row, const Terms& /*terms*/) {
    return {.notional = plain_number(row, "notional", smallest_price, largest_price)};
  }
};

}  // namespace furrow::jobs::price
