#include "price/book/unknown_columns.hpp"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <array>

#include "price/book/columns.hpp"
#include "price/book/phrases.hpp"
#include "price/book/words.hpp"
#include "price/cells.hpp"

namespace furrow::jobs::price {
namespace {

/// Words, separated by spaces, and the column that they suggest: none, for a term that furrow lacks.
struct Hint {
  std::string_view column;
  std::string_view words;
};

/// Wherever they stand in a header. The first that fits counts, so the narrower ones lead.
constexpr std::array header_words = std::to_array<Hint>({
    {"",
     "basket quanto fx coupon autocall notice cap floor participation gearing leverage trigger touch forward "
     "fwd ex exdate exdiv borrow repo carry curve skew past seasoned"},
    {"correlation", "correlation correlations corr correl"},
    {"weights", "weight weights"},
    {"barrier_hit", "knocked breached"},
    {"heston_v0", "v0 variance"},
    {"heston_kappa", "heston kappa reversion"},
    {"heston_xi", "xi volvol vov"},
    {"jump_rate", "jump jumps lambda intensity merton"},
    {"rebate", "rebate"},
    {"barrier", "barrier barriers knock knockout knockin ko ki"},
    {"fixings", "fixing fixings observation observations monitoring"},
    {"average", "average averaging avg asian"},
    {"extreme", "extreme extremum lookback minimum maximum smin smax running"},
    {"dividend", "dividend dividends div divs dvd divid yield yld"},
    {"cash", "cash payout digital binary"},
    {"strike", "strike strikes strk stk"},
    {"exercise", "exercise exercises american bermudan early"},
    {"maturity", "maturity tenor ttm tte dte"},
    {"expiry", "expiry expiration expires exp"},
    {"vol", "vol vols volatility sigma iv ivol impvol"},
    {"rate", "rate rates rf rfr riskfree discount"},
    {"spot", "spot spots"},
    {"product", "product payoff"},
    {"model", "model"},
});

/// Only as the whole of a header, apart from a number: S0, K, q, T2.
constexpr std::array header_symbols = std::to_array<Hint>({
    {"spot", "s"},
    {"strike", "k x"},
    {"maturity", "t tau years term"},
    {"rate", "r interest"},
    {"dividend", "q d y"},
    {"vol", "v σ"},
    {"barrier", "b h level"},
    {"extreme", "min max"},
    {"type", "cp pc"},
    {"", "f lower upper lowerbound upperbound lowerlevel upperlevel"},
});

/// These have a term's word in them, and mean something else.
constexpr std::string_view harmless_headers =
    "marketcap mktcap modelprice modelvalue expvalue strikeccy strikecurrency spotccy spotcurrency spotdate "
    "commissionrate feerate taxrate avgcost averagecost";

/// What was paid for a position, except on an Asian's row, where it may be the average so far.
constexpr std::string_view average_prices = "avgprice averageprice avgpx";

/// A column with one of these words holds names, which may be anything: an Asian desk, or the ticker C.
constexpr std::string_view words_of_names =
    "trader desk book portfolio region counterparty client account symbol ticker root underlying strategy "
    "source";

/// A word this long is recognised when it is misspelt, or run together with another.
constexpr std::size_t long_word = 6;

/// Such as spot2, Vol_2 or S1.
bool is_of_one_asset(std::string_view header, std::string_view column) {
  return !header.empty() && header.back() >= '1' && header.back() <= '9' &&
         is_among(column, "underlying spot dividend vol weights initial correlation");
}

std::optional<std::string_view> term_named_by(std::string_view header) {
  const std::vector<std::string> words = words_of(header);
  const std::string letters = plain_letters(header);
  if (words.empty() || words.back() == "id" || is_among(letters, harmless_headers)) return std::nullopt;
  if (is_among(letters, average_prices)) return "";
  if (is_among(letters, "underlying initial") && is_of_one_asset(header, letters))
    return letters == "initial" ? "initial" : "underlying";
  if (is_among(words.front(), "initial init strike") && is_among(words.back(), "date dt day"))
    return "start_date";
  const auto fits = [&](std::string_view known) {
    return std::ranges::any_of(words, [&](const std::string& word) {
      return word == known || (known.size() >= long_word &&
                               (word.find(known) != std::string::npos || is_one_slip_apart(word, known)));
    });
  };
  for (const Hint& hint : header_words) {
    if (!first_of(hint.words, fits).empty() || is_among(letters, hint.words)) return hint.column;
  }
  if (!is_lower(lowered(header.front()))) return std::nullopt;
  for (const Hint& hint : header_symbols) {
    if (is_among(letters, hint.words)) return hint.column;
  }
  return std::nullopt;
}

bool is_of_autocalls_barrier(const Row& row, std::string_view column) {
  const std::string product = plain_letters(row.text("product"));
  return column.starts_with("barrier") && (product.starts_with("autocall") || product == "phoenix");
}

/// `by_header` and `column` are the terms that the header, and then the cell, suggest.
std::string advice_for(const Row& row, const OtherColumn& other, std::string_view by_header,
                       std::string_view column) {
  const std::string ignore = fmt::format(R"(if it is no term, give --ignore-column "{}")", other.selector);
  if (is_of_autocalls_barrier(row, by_header)) {
    return fmt::format(
        R"({0}; if this column says the same, give --ignore-column "{1}", and if it holds a level, --column "NAME={1}")",
        autocall_barriers, other.selector);
  }
  if (is_of_one_asset(other.header, column)) {
    return fmt::format("for several assets, list them all in the column {}, with spaces between them; {}",
                       column, ignore);
  }
  if (column.empty() || row.has(column))
    return fmt::format(R"(if it stands for one of furrow's columns, give --column "NAME={}"; {})",
                       other.selector, ignore);
  return fmt::format(R"(the row names no {0}, so give --column "{0}={1}" if that is what it holds; {2})",
                     column, other.selector, ignore);
}

}  // namespace

UnknownColumns::UnknownColumns(const Row& row) {
  for (const OtherColumn& column : row.other_columns()) {
    const std::optional<std::string_view> named =
        column.is_replaced ? std::nullopt : term_named_by(column.header);
    const bool holds_names = std::ranges::any_of(
        words_of(column.header), [](const std::string& word) { return is_among(word, words_of_names); });
    if (named || !holds_names)
      watched_.push_back({column, named, is_among(plain_letters(column.header), average_prices)});
  }
}

void UnknownColumns::look_at(const Row& row) {
  for (Watched& watched : watched_) {
    const std::string_view cell = row.other_text(watched.column);
    if (cell.empty() || !watched.fault.empty()) continue;
    if (watched.cleared.contains(cell)) continue;
    if (watched.is_of_asians_only && !row.has("average")) continue;
    const CellTerms reading = terms_in(row, cell);
    const bool by_header = watched.named && !reading.is_of_terms && !is_void(cell);
    if (!by_header && !reading.unsaid) {
      const bool is_worth_keeping =
          !is_digit(cell.back()) && !reading.depends_on_row && watched.cleared.size() < most_cleared;
      if (is_worth_keeping) watched.cleared.emplace(cell);
      continue;
    }
    watched.fault = fmt::format(
        R"(line {}, {:.60}: "{:.60}" may be a term, and furrow does not read this column; {})", row.line(),
        watched.column.selector, cell,
        advice_for(row, watched.column, watched.named.value_or(""),
                   reading.is_of_terms ? reading.unsaid.value_or("") : watched.named.value_or("")));
  }
}

void UnknownColumns::absorb(const UnknownColumns& later) {
  for (std::size_t place = 0; place < watched_.size(); ++place) {
    if (watched_[place].fault.empty()) watched_[place].fault = later.watched_[place].fault;
  }
}

std::string UnknownColumns::faults(std::string_view file_name) const {
  std::string lines;
  for (const Watched& watched : watched_) {
    if (!watched.fault.empty())
      lines += fmt::format("{}{} {}", lines.empty() ? "" : "\n", file_name, watched.fault);
  }
  return lines;
}

}  // namespace furrow::jobs::price
