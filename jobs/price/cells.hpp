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
double price_in(const Row& row, std::string_view column);
/// Of money. It may be 0.
double amount_in(const Row& row, std::string_view column);
double correlation_in(const Row& row, std::string_view column);
u32 count_in(const Row& row, std::string_view column, u32 least, u32 most);

/// Rates and vols are refused where a bare number is far more likely to be a percentage that has lost its
/// sign.
double rate_in(const Row& row, std::string_view column);
double vol_in(const Row& row, std::string_view column);
/// A yield, and not an amount of cash.
double dividend_in(const Row& row, std::string_view column);
/// What a cell of vols writes for 100%: 100 where `vol_unit` says so, or else 1.
double vol_unit(const Row& row, std::string_view column);

/// Whether a cell says that it has nothing to say: it is empty, a dash, or a word such as N/A.
bool is_blank(std::string_view cell);
/// Whether it is blank, a zero or a no, as exports fill the cells that a row does not need.
bool is_void(std::string_view cell);
/// A void cell is a no.
bool is_yes(const Row& row, std::string_view column);

/// The place of the cell's word among `choices`. Spaces, hyphens and the word "and" do not count.
std::size_t choice_in(const Row& row, std::string_view column, const std::vector<std::string_view>& choices);

}  // namespace furrow::jobs::price
