#include "price/unknown_columns.hpp"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <array>

#include "price/columns.hpp"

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
     "correlation correlations corr correl weight weights basket quanto fx coupon autocall notice cap floor "
     "participation gearing leverage trigger touch forward fwd ex exdate exdiv borrow repo carry curve skew "
     "past seasoned"},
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
    {"", "f"},
});

/// These have a term's word in them, and mean something else.
constexpr std::string_view harmless_headers = "marketcap mktcap modelprice modelvalue expvalue";

/// A column with one of these words holds names, which may be anything: an Asian desk, or the ticker C.
constexpr std::string_view words_of_names =
    "trader desk book portfolio region counterparty client account symbol ticker root underlying strategy "
    "source";

/// What a term's cell may say. A row says it too if its own `column` has `own` in it.
struct Phrase {
  std::string_view spellings;
  std::string_view column{};
  std::string_view own = "?";
};

/// A spelling comes before any that is a start of it.
constexpr std::array phrases = std::to_array<Phrase>({
    {"calls call", "type", "c"},
    {"puts put", "type", "p"},
    {"american bermudan bermuda", "exercise"},
    {"asian", "product", "asian"},
    {"lookback", "product", "lookback"},
    {"digital binary cashornothing assetornothing", "product", "digital"},
    {"barrier knockout knockin upandout upandin downandout downandin upout upin downout downin", "product",
     "barrier"},
    {"arithmetic", "average", "arithmetic"},
    {"geometric", "average", "geometric"},
    {"heston", "model", "heston"},
    {"merton", "model", "merton"},
    {"worstof bestof basket rainbow quanto autocallable autocall cliquet chooser onetouch notouch double "
     "bates sabr "
     "localvol"},
});

/// These say nothing that a row does not say by default.
constexpr std::string_view plain_words = "european vanilla plain options option style blackscholes";

constexpr std::size_t longest_phrase = 40;

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
bool is_lower(char c) { return (c >= 'a' && c <= 'z') || static_cast<unsigned char>(c) >= 0x80; }
char lowered(char c) { return is_upper(c) ? static_cast<char>(c - 'A' + 'a') : c; }

/// The first of the space-separated `words` that passes, or an empty one.
template <class Test>
std::string_view first_of(std::string_view words, const Test& test) {
  while (!words.empty()) {
    const std::string_view word = words.substr(0, words.find(' '));
    if (test(word)) return word;
    words.remove_prefix(std::min(words.size(), word.size() + 1));
  }
  return {};
}

bool is_among(std::string_view word, std::string_view words) {
  return !first_of(words, [&](std::string_view each) { return each == word; }).empty();
}

std::string plain_letters(std::string_view text) {
  std::string letters;
  for (const char c : text) {
    if (is_lower(c) || is_upper(c)) letters += lowered(c);
  }
  return letters;
}

/// "divYield2 (%)" has div and yield, and "KOLevel" has ko and level.
std::vector<std::string> words_of(std::string_view header) {
  std::vector<std::string> words(1);
  for (std::size_t at = 0; at < header.size(); ++at) {
    const char c = header[at];
    const bool is_letter = is_lower(c) || is_upper(c);
    const bool starts_word =
        at > 0 && is_upper(c) &&
        (is_lower(header[at - 1]) || (at + 1 < header.size() && is_lower(header[at + 1])));
    if ((!is_letter || starts_word) && !words.back().empty()) words.emplace_back();
    if (is_letter) words.back() += lowered(c);
    if (c == '0' && at > 0 && lowered(header[at - 1]) == 'v') words.insert(words.begin(), "v0");
  }
  if (words.back().empty()) words.pop_back();
  return words;
}

/// Whether one letter added, dropped or changed, or two swapped, makes one of the other.
bool is_one_slip_apart(std::string_view a, std::string_view b) {
  while (!a.empty() && !b.empty() && a.front() == b.front()) a.remove_prefix(1), b.remove_prefix(1);
  while (!a.empty() && !b.empty() && a.back() == b.back()) a.remove_suffix(1), b.remove_suffix(1);
  return (a.size() <= 1 && b.size() <= 1) || (a.size() == 2 && b.size() == 2 && a[0] == b[1] && a[1] == b[0]);
}

/// A word this long is recognised when it is misspelt, or run together with another.
constexpr std::size_t long_word = 6;

std::optional<std::string_view> term_named_by(std::string_view header) {
  const std::vector<std::string> words = words_of(header);
  const std::string letters = plain_letters(header);
  if (words.empty() || words.back() == "id" || is_among(letters, harmless_headers)) return std::nullopt;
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

bool row_says(const Row& row, const Phrase& phrase) {
  if (phrase.column.empty()) return false;
  const std::string own = plain_letters(row.text(phrase.column));
  return phrase.column == "type" ? own.starts_with(phrase.own) : own.find(phrase.own) != std::string::npos;
}

struct Reading {
  bool is_of_terms = false;        ///< Whether the cell has a term's words and nothing else.
  const Phrase* unsaid = nullptr;  ///< The first of them that the row does not say.
};

Reading read_phrases(const Row& row, std::string_view cell) {
  if (cell.size() > longest_phrase || std::ranges::any_of(cell, is_digit)) return {};
  std::string letters = plain_letters(cell);
  // A single letter may be anything, unless the book has no other word on its type.
  if (letters.size() == 1 && row.header("type").empty())
    letters = letters == "c" ? "call" : (letters == "p" ? "put" : "");
  Reading reading{!letters.empty()};
  for (std::string_view rest = letters; !rest.empty();) {
    const auto leads = [&](std::string_view word) { return rest.starts_with(word); };
    std::string_view word = first_of(plain_words, leads);
    for (const Phrase& phrase : phrases) {
      if (!word.empty()) break;
      word = first_of(phrase.spellings, leads);
      if (!word.empty() && reading.unsaid == nullptr && !row_says(row, phrase)) reading.unsaid = &phrase;
    }
    if (word.empty()) return {};
    rest.remove_prefix(word.size());
  }
  return reading;
}

std::string advice_for(const Row& row, const OtherColumn& other, std::string_view column) {
  const std::string ignore = fmt::format(R"(if it is no term, give --ignore-column "{}")", other.selector);
  if (column.empty() || row.has(column))
    return fmt::format(R"(if it stands for one of furrow's columns, give --column "NAME={}"; {})",
                       other.selector, ignore);
  return fmt::format(R"(the row names no {0}, so give --column "{0}={1}" if that is what it holds; {2})",
                     column, other.selector, ignore);
}

/// 'c' or 'p' for a symbol in the Options Clearing Corporation's form: a root, YYMMDD, the type, and 8
/// digits.
char type_in_symbol(std::string_view symbol) {
  constexpr std::size_t tail = 15;
  if (symbol.size() <= tail) return 0;
  symbol.remove_prefix(symbol.size() - tail);
  const char type = lowered(symbol[6]);
  return (type == 'c' || type == 'p') && std::ranges::count_if(symbol, is_digit) == tail - 1 ? type : '\0';
}

}  // namespace

UnknownColumns::UnknownColumns(const Row& row) {
  for (const OtherColumn& column : row.other_columns()) {
    const std::optional<std::string_view> named =
        column.is_replaced ? std::nullopt : term_named_by(column.header);
    const bool holds_names = std::ranges::any_of(
        words_of(column.header), [](const std::string& word) { return is_among(word, words_of_names); });
    if (named || !holds_names) watched_.push_back({column, named});
  }
}

void UnknownColumns::look_at(const Row& row) {
  for (Watched& watched : watched_) {
    const std::string_view cell = row.other_text(watched.column);
    if (cell.empty() || !watched.fault.empty()) continue;
    if (watched.cleared.contains(cell)) continue;
    const Reading reading = read_phrases(row, cell);
    const bool by_header = watched.named && !reading.is_of_terms && !is_void(cell);
    if (!by_header && reading.unsaid == nullptr) {
      const bool is_worth_keeping =
          !is_digit(cell.back()) && !reading.is_of_terms && watched.cleared.size() < most_cleared;
      if (is_worth_keeping) watched.cleared.emplace(cell);
      continue;
    }
    watched.fault = fmt::format(
        R"(line {}, {:.60}: "{:.60}" may be a term, and furrow does not read this column; {})", row.line(),
        watched.column.selector, cell,
        advice_for(row, watched.column, by_header ? watched.named.value_or("") : reading.unsaid->column));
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

void check_symbols(const Row& row) {
  if (!row.header("type").empty()) return;
  const char type = lowered(row.text("type").front());
  std::string_view symbol = row.text("id");
  // A chain may have the call's symbol and the put's in one row.
  if (type_in_symbol(symbol) == 0) {
    for (const OtherColumn& column : row.other_columns()) {
      if (type_in_symbol(row.other_text(column)) != 0 && type_in_symbol(symbol) != type)
        symbol = row.other_text(column);
    }
  }
  if (type_in_symbol(symbol) != 0 && type_in_symbol(symbol) != type)
    row.refuse("type",
               fmt::format("contradicts the symbol {:.60}; price the calls and the puts apart", symbol));
}

}  // namespace furrow::jobs::price
