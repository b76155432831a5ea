// Reads and checks a book's cells. Each refusal names the line and the column.
#pragma once

#include "furrow/table.hpp"

namespace furrow::jobs::price {

// Within these limits no discount factor or scaled strike leaves a double's range.
inline constexpr double smallest_price = 1e-12;
inline constexpr double largest_price = 1e15;

double number_between(const Row& row, std::string_view column, double least, double most);
/// The same, where a percentage makes no sense.
double plain_number(const Row& row, std::string_view column, double least, double most);

/// Rates and vols are refused where a bare number is far more likely to be a percentage that has lost its
/// sign.
double rate_in(const Row& row, std::string_view column);
double vol_in(const Row& row, std::string_view column);
/// A yield, and not an amount of cash.
double dividend_in(const Row& row);
/// What the row's `vol` cell writes for 100%: 100 where `vol_unit` says so, or else 1.
double vol_unit(const Row& row);

/// The place of the cell's word among `choices`. Spaces, hyphens and the word "and" do not count.
std::size_t choice_in(const Row& row, std::string_view column, const std::vector<std::string_view>& choices);

}  // namespace furrow::jobs::price
