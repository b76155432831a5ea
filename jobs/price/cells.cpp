#include "price/cells.hpp"

#include <spdlog/fmt/fmt.h>
#include <spdlog/fmt/ranges.h>

#include <boost/algorithm/string/erase.hpp>
#include <cmath>

namespace furrow::jobs::price {
namespace {

constexpr double largest_bare_vol = 5;
constexpr double largest_vol = 100;
constexpr double largest_rate = 1;

double yearly_fraction(const Row& row, std::string_view column, double largest_bare, double least,
                       double most) {
  const double value = row.number(column);
  if (std::fabs(value) >= largest_bare && !row.text(column).ends_with('%')) {
    row.refuse(column, fmt::format("is {:g}%; write {:g} or {:g}%", value * 100, value / 100, value));
  }
  return number_between(row, column, least, most);
}

std::string letters_of(std::string word) {
  boost::erase_first(word, "-and-");
  std::erase(word, '-');
  return word;
}

}  // namespace

double number_between(const Row& row, std::string_view column, double least, double most) {
  const double value = row.number(column);
  if (value < least || value > most)
    row.refuse(column, fmt::format("is not between {:g} and {:g}", least, most));
  return value;
}

double plain_number(const Row& row, std::string_view column, double least, double most) {
  if (row.text(column).ends_with('%')) row.refuse(column, "is a percentage; write the number itself");
  return number_between(row, column, least, most);
}

double rate_in(const Row& row, std::string_view column) {
  return yearly_fraction(row, column, largest_rate, -largest_rate, largest_rate);
}

double vol_in(const Row& row, std::string_view column) {
  return yearly_fraction(row, column, largest_bare_vol, 0, largest_vol);
}

std::size_t choice_in(const Row& row, std::string_view column, const std::vector<std::string_view>& choices) {
  const std::string word = letters_of(row.keyword(column));
  const auto found = std::find_if(choices.begin(), choices.end(), [&](std::string_view choice) {
    return word == letters_of(std::string(choice));
  });
  if (found == choices.end()) row.refuse(column, fmt::format("is not one of: {}", fmt::join(choices, ", ")));
  return static_cast<std::size_t>(found - choices.begin());
}

}  // namespace furrow::jobs::price
