#include "price/products/autocall.hpp"

#include <spdlog/fmt/fmt.h>

namespace furrow::jobs::price {
namespace {

// A bare figure above these is more likely a percentage that has lost its sign, or a price.
constexpr double largest_bare_level = 1.5;
constexpr double largest_bare_threshold = 1.2;
constexpr double largest_bare_coupon = 0.2;
/// From here on, a level is a way to say "never".
constexpr double unreachable_level = 99'999;
constexpr double largest_threshold = 2;

bool is_bare(const Row& row, std::string_view column) { return !row.text(column).ends_with('%'); }

void refuse_bare_level(const Row& row, std::string_view column, double level) {
  row.refuse(column,
             fmt::format("is {0:g}% of the initial price; write a share of it, such as 0.7 or 70%, or "
                         "{0:g}% if that is meant",
                         level * 100));
}

/// A knock-in or a coupon barrier.
double threshold_in(const Row& row, std::string_view column) {
  const double level = number_between(row, column, 0, largest_price);
  if (level > largest_threshold) {
    row.refuse(column,
               fmt::format("is {:g}% of the initial price, and the limit is {:g}%; write a share of it, "
                           "such as 0.7 or 70%, and not a price",
                           level * 100, largest_threshold * 100));
  }
  if (level > largest_bare_threshold && is_bare(row, column)) refuse_bare_level(row, column, level);
  return level;
}

double coupon_in(const Row& row) {
  const double coupon = row.number("coupon");
  if (coupon < 0) row.refuse("coupon", "is negative");
  if (coupon > largest_bare_coupon && is_bare(row, "coupon")) {
    row.refuse(
        "coupon",
        fmt::format("is {0:g}% of the notional at each observation; write {1:g}%, or {0:g}% if that is meant",
                    coupon * 100, coupon));
  }
  return rate_in(row, "coupon");
}

}  // namespace

double Autocall::level_in(const Row& row, std::string_view column) {
  const double level = number_between(row, column, 0, largest_price);
  if (level > largest_bare_level && level < unreachable_level && is_bare(row, column))
    refuse_bare_level(row, column, level);
  return level;
}

Autocall Autocall::read(const Row& row, const Terms& /*terms*/) {
  constexpr u32 most_missed = 10'000;
  const auto is_stated = [&](std::string_view column) { return !is_void(row.text(column)); };
  Autocall note{.notional = price_in(row, "notional"), .coupon = coupon_in(row)};
  if (note.coupon != 0 || is_stated("coupon_barrier")) {
    if (is_blank(row.text("coupon_barrier")))
      row.refuse("coupon",
                 "needs a coupon_barrier: 0 if it is always paid, or the autocall level if only when called");
    note.coupon_barrier = threshold_in(row, "coupon_barrier");
  }
  note.has_memory = is_yes(row, "memory");
  if (is_stated("missed_coupons")) {
    if (!note.has_memory)
      row.refuse("missed_coupons", "are paid only with memory; set that to yes, or empty the cell");
    note.missed_coupons = count_in(row, "missed_coupons", 0, most_missed);
  }
  if (is_stated("knock_in")) note.knock_in = threshold_in(row, "knock_in");
  note.put_strike = is_stated("put_strike") ? level_in(row, "put_strike") : 1;
  if (note.put_strike != 1 && is_blank(row.text("knock_in")))
    row.refuse("put_strike", "needs a knock_in; for a put that is always in force, make that the put_strike");
  if (note.knock_in != 0 && !is_blank(row.text("put_strike")) && !is_stated("put_strike"))
    row.refuse("put_strike", "is no level to divide by; write it like 100%");
  return note;
}

}  // namespace furrow::jobs::price
