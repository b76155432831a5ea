// A note on the lowest performance of its assets, which pays coupons and may be called early. Its dates and
// their levels are in the row's Setting.
#pragma once

#include "price/products/product.hpp"

namespace furrow::jobs::price {

struct Autocall : Product {
  static constexpr const char* name = "autocall";
  static constexpr bool has_assets = true;
  static constexpr bool needs_strike = false;
  static std::vector<std::string> columns() {
    return {"initial", "coupon_barrier", "memory", "missed_coupons", "knock_in", "put_strike"};
  }

  double notional;
  double coupon;  ///< A share of the notional.
  double coupon_barrier;
  double knock_in;  ///< 0: none.
  double put_strike;
  u32 missed_coupons;
  bool has_memory;

  static Autocall read(const Row& row, const Terms& terms);
  /// A share of the initial price.
  static double level_in(const Row& row, std::string_view column);

  [[nodiscard]] std::array<double, 4> numbers() const { return {notional, coupon, coupon_barrier, knock_in}; }
};

}  // namespace furrow::jobs::price
