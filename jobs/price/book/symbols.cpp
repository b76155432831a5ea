#include "price/book/symbols.hpp"

#include <spdlog/fmt/fmt.h>

#include <charconv>
#include <chrono>
#include <cmath>

#include "price/book/expiry.hpp"
#include "price/book/words.hpp"

namespace furrow::jobs::price {
namespace {

constexpr std::size_t shortest_symbol = 9;
/// A book may round a strike to cents, and count a maturity's years by another calendar.
constexpr double strike_rounding = 0.01;
constexpr double years_rounding = 0.02;

struct Symbol {
  std::string_view text;
  bool is_call;
  std::optional<double> strike{};
  std::optional<i64> expiry{};  ///< In days from 1970-01-01.
};

bool is_type(char c) { return lowered(c) == 'c' || lowered(c) == 'p'; }

double number_of(std::string_view digits) {
  double number = 0;
  std::from_chars(digits.begin(), digits.end(), number);
  return number;
}

/// The Options Clearing Corporation's AAPL271217P00100000, or a broker's short .AAPL271217P100.
std::optional<Symbol> occ_symbol(std::string_view text) {
  constexpr std::size_t date_digits = 6;
  constexpr std::size_t strike_digits = 8;
  std::size_t type = text.size() - 1;
  while (type > 0 && (is_digit(text[type]) || text[type] == '.')) --type;
  if (type <= date_digits || type + 1 == text.size() || !is_type(text[type])) return std::nullopt;
  const std::string_view day = text.substr(type - date_digits, date_digits);
  if (!std::ranges::all_of(day, is_digit)) return std::nullopt;

  Symbol symbol{text, lowered(text[type]) == 'c'};
  const std::string_view strike = text.substr(type + 1);
  const bool is_full = strike.size() == strike_digits && std::ranges::all_of(strike, is_digit);
  // Other short forms differ in the order of the date.
  if (!is_full && text.front() != '.') return symbol;
  symbol.strike = number_of(strike) / (is_full ? 1000 : 1);
  const auto part = [&](std::size_t at) { return static_cast<int>(number_of(day.substr(at, 2))); };
  if (const auto date = std::chrono::year(2000 + part(0)) / part(2) / part(4); date.ok())
    symbol.expiry = std::chrono::sys_days(date).time_since_epoch().count();
  return symbol;
}

/// BTC-26MAR27-90000-P.
std::optional<Symbol> deribit_symbol(std::string_view text) {
  const std::string_view tail = text.substr(text.size() - 3);
  if (!is_digit(tail[0]) || tail[1] != '-' || !is_type(tail[2]) || std::ranges::count(text, '-') < 3)
    return std::nullopt;
  return Symbol{text, lowered(tail[2]) == 'c'};
}

/// SPX US 03/19/27 P4500 Index.
std::optional<Symbol> bloomberg_symbol(std::string_view text) {
  const std::size_t slash = text.find('/');
  if (slash == std::string_view::npos) return std::nullopt;
  for (std::size_t at = slash + 1; at + 3 < text.size(); ++at) {
    if (is_digit(text[at]) && text[at + 1] == ' ' && is_type(text[at + 2]) && is_digit(text[at + 3]))
      return Symbol{text, lowered(text[at + 2]) == 'c'};
  }
  return std::nullopt;
}

std::optional<Symbol> symbol_in(std::string_view text) {
  if (text.size() < shortest_symbol) return std::nullopt;
  if (const std::optional<Symbol> symbol = occ_symbol(text)) return symbol;
  if (const std::optional<Symbol> symbol = deribit_symbol(text)) return symbol;
  return bloomberg_symbol(text);
}

}  // namespace

void check_symbols(const Row& row, const Contract& contract, const std::optional<Moment>& today) {
  std::optional<Symbol> symbol = symbol_in(row.text("id"));
  // A chain may have the call's symbol and the put's in one row.
  if (!symbol) {
    for (const OtherColumn& column : row.other_columns()) {
      if (const std::optional<Symbol> other = symbol_in(row.other_text(column))) symbol = other;
      if (symbol && symbol->is_call == contract.is_call) break;
    }
  }
  if (!symbol) return;

  const auto refuse = [&](std::string_view column, std::string_view advice) {
    row.refuse(column, fmt::format("contradicts the symbol {:.60}; {}", symbol->text,
                                   row.header(column).empty()
                                       ? advice
                                       : "correct one, or give --ignore-column for the symbol's column"));
  };
  if (symbol->is_call != contract.is_call) refuse("type", "price the calls and the puts apart");
  if (symbol->strike && row.has("strike") && std::fabs(*symbol->strike - contract.strike) > strike_rounding)
    refuse("strike", "give each row its own strike");
  if (!symbol->expiry) return;
  if (row.has("expiry") && today) {
    // Some symbols name the Saturday after, and a time zone may move the date.
    if (std::abs(*symbol->expiry - row.date("expiry")) > 1)
      refuse("expiry", "give the symbol's date, and price each expiry apart");
  } else if (today && std::fabs(static_cast<double>(*symbol->expiry - today->days) / days_in_year -
                                contract.maturity) > years_rounding) {
    refuse("maturity", "give the symbol's date as the expiry");
  }
}

}  // namespace furrow::jobs::price
