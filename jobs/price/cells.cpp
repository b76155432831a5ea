#include "price/cells.hpp"

#include <spdlog/fmt/fmt.h>
#include <spdlog/fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/erase.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <cmath>

#include "price/book/units.hpp"

namespace furrow::jobs::price {
namespace {

constexpr double largest_bare_vol = 5;
constexpr double largest_vol = 100;
constexpr double largest_rate = 1;

/// Few shares yield more, and most that pay a dividend pay more than this in cash.
constexpr double largest_bare_dividend = 0.1;

bool is_percentage(const Row& row, std::string_view column) { return has_percent_sign(row.text(column)); }

void refuse_money(const Row& row, std::string_view column) {
  const std::string_view text = row.text(column);
  if (std::ranges::all_of(text, [](char c) { return c >= '%' && c <= '9'; })) return;
  for (const std::string_view currency : {"$", "€", "£", "¥"}) {
    if (text.find(currency) != std::string_view::npos && row.number(column) != 0) {
      row.refuse(column,
                 fmt::format("is an amount of money, where a yearly rate such as 3% belongs{}",
                             column == "dividend" ? "; cash goes in cash_dividends, as time:amount" : ""));
    }
  }
}

double checked(const Row& row, std::string_view column, double value, double least, double most) {
  if (value < least || value > most)
    row.refuse(column, fmt::format("is not between {:g} and {:g}", least, most));
  return value;
}

std::string letters_of(std::string word) {
  boost::erase_first(word, "-and-");
  std::erase(word, '-');
  return word;
}

}  // namespace

double number_between(const Row& row, std::string_view column, double least, double most) {
  return checked(row, column, row.number(column), least, most);
}

double plain_number(const Row& row, std::string_view column, double least, double most) {
  if (is_percentage(row, column)) row.refuse(column, "is a percentage; write the number itself");
  return number_between(row, column, least, most);
}

double rate_in(const Row& row, std::string_view column) {
  refuse_money(row, column);
  const double rate = row.number(column);
  if (std::fabs(rate) >= largest_rate && !is_percentage(row, column))
    row.refuse(column, fmt::format("is {:g}%; write {:g} or {:g}%", rate * 100, rate / 100, rate));
  return checked(row, column, rate, -largest_rate, largest_rate);
}

double price_in(const Row& row, std::string_view column) {
  return plain_number(row, column, smallest_price, largest_price);
}

double amount_in(const Row& row, std::string_view column) {
  return plain_number(row, column, 0, largest_price);
}

double correlation_in(const Row& row, std::string_view column) { return number_between(row, column, -1, 1); }

u32 count_in(const Row& row, std::string_view column, u32 least, u32 most) {
  const double count = row.number(column);
  if (count < least || count > most || count != std::floor(count) || is_percentage(row, column))
    row.refuse(column, fmt::format("is not a whole number from {} to {}", least, most));
  return static_cast<u32>(count);
}

double dividend_in(const Row& row, std::string_view column) {
  refuse_money(row, column);
  const double yield = row.number(column);
  if (std::fabs(yield) > largest_bare_dividend && !is_percentage(row, column)) {
    row.refuse(column,
               fmt::format("looks like cash, which goes in {}; for a yield, write {:g}%, or {:g}% if "
                           "that is meant",
                           column == "dividend" ? "cash_dividends, as time:amount" : "a cash_dividend quote",
                           yield, yield * 100));
  }
  return checked(row, column, yield, -largest_rate, largest_rate);
}

double vol_unit(const Row& row, std::string_view column) {
  const bool in_points = row.has("vol_unit") && choice_in(row, "vol_unit", {"fraction", "percent"}) == 1;
  return in_points && !is_percentage(row, column) ? 100 : 1;
}

double vol_in(const Row& row, std::string_view column) {
  refuse_money(row, column);
  double vol = row.number(column);
  if (vol_unit(row, column) != 1) vol = decimal_quotient(vol, 100);
  if (std::fabs(vol) >= largest_bare_vol && !is_percentage(row, column) && !row.has("vol_unit") &&
      !is_computed_fraction(row, column)) {
    row.refuse(
        column,
        fmt::format("is {0:g}%; write {1:g} or {2:g}%, or {0:g}% if that is meant. {3}", vol * 100, vol / 100,
                    vol,
                    column == "value"
                        ? "Or add a column vol_unit, with percent or fraction"
                        : "For the whole book, give --set vol_unit=percent or --set vol_unit=fraction"));
  }
  return checked(row, column, vol, 0, largest_vol);
}

bool is_blank(std::string_view cell) {
  if (cell.find_first_not_of("- ") == std::string_view::npos) return true;
  static constexpr std::array words = {"n/a", "#n/a", "na", "nan", "null", "none"};
  return std::ranges::any_of(
      words, [&](std::string_view word) { return cell.size() == word.size() && boost::iequals(cell, word); });
}

bool is_void(std::string_view cell) {
  return cell.find_first_not_of("0.,-% ") == std::string_view::npos || is_blank(cell) ||
         (cell.size() == 2 && boost::iequals(cell, "no")) ||
         (cell.size() == 5 && boost::iequals(cell, "false"));
}

bool is_yes(const Row& row, std::string_view column) {
  if (is_void(row.text(column))) return false;
  const std::string word = row.keyword(column);
  if (word == "yes" || word == "y" || word == "true" || row.try_number(column) == 1.0) return true;
  if (word != "n") row.refuse(column, "is neither yes nor no");
  return false;
}

std::size_t choice_in(const Row& row, std::string_view column, const std::vector<std::string_view>& choices) {
  if (const auto same = std::ranges::find(choices, row.text(column)); same != choices.end())
    return static_cast<std::size_t>(same - choices.begin());
  const std::string word = letters_of(row.keyword(column));
  const auto found = std::find_if(choices.begin(), choices.end(), [&](std::string_view choice) {
    return word == letters_of(std::string(choice));
  });
  if (found == choices.end()) row.refuse(column, fmt::format("is not one of: {}", fmt::join(choices, ", ")));
  return static_cast<std::size_t>(found - choices.begin());
}

}  // namespace furrow::jobs::price
