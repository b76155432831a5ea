#include "price/products/autocall.hpp"

#include <spdlog/fmt/fmt.h>

namespace furrow::jobs::price {

double Autocall::level_in(const Row& row, std::string_view column) {
  // A bare level between these is a percentage or a price. A higher one is a way to say "never".
  constexpr double least_doubtful = 10;
  constexpr double most_doubtful = 99'999;
  const double level = number_between(row, column, 0, largest_price);
  if (level > least_doubtful && level < most_doubtful && !row.text(column).ends_with('%')) {
    row.refuse(column,
               fmt::format("is {0:g}% of the initial price; write a share of it, such as 0.7 or 70%, or "
                           "{0:g}% if that is meant",
                           level * 100));
  }
  return level;
}

Autocall Autocall::read(const Row& row, const Terms& /*terms*/) {
  constexpr u32 most_missed = 10'000;
  const auto is_stated = [&](std::string_view column) { return !is_void(row.text(column)); };
  Autocall note{.notional = price_in(row, "notional"), .coupon = rate_in(row, "coupon")};
  if (note.coupon < 0) row.refuse("coupon", "is negative");
  if (note.coupon != 0 || is_stated("coupon_barrier")) {
    if (is_blank(row.text("coupon_barrier")))
      row.refuse("coupon",
                 "needs a coupon_barrier: 0 if it is always paid, or the autocall level if only when called");
    note.coupon_barrier = level_in(row, "coupon_barrier");
  }
  note.has_memory = is_yes(row, "memory");
  if (is_stated("missed_coupons")) {
    if (!note.has_memory)
      row.refuse("missed_coupons", "are paid only with memory; set that to yes, or empty the cell");
    note.missed_coupons = count_in(row, "missed_coupons", 0, most_missed);
  }
  if (is_stated("knock_in")) note.knock_in = level_in(row, "knock_in");
  note.put_strike = is_stated("put_strike") ? level_in(row, "put_strike") : 1;
  if (note.put_strike != 1 && is_blank(row.text("knock_in")))
    row.refuse("put_strike", "needs a knock_in; for a put that is always in force, make that the put_strike");
  if (note.knock_in != 0 && !is_blank(row.text("put_strike")) && !is_stated("put_strike"))
    row.refuse("put_strike", "is no level to divide by; write it like 100%");
  return note;
}

}  // namespace furrow::jobs::price
