#include "price/book/phrases.hpp"

#include <array>

#include "price/book/words.hpp"
#include "price/cells.hpp"

namespace furrow::jobs::price {
namespace {

/// What a term's cell may say. A row says it too if its own `column` has one of the words `own` in it.
struct Phrase {
  std::string_view spellings;
  std::string_view column{};
  std::string_view own = "?";
  bool is_initials = false;      ///< Counts only in capitals.
  std::string_view or_filled{};  ///< A row that fills this column says it too.
};

/// A spelling comes before any that is a start of it.
constexpr std::array phrases = std::to_array<Phrase>({
    {"callspread putspread"},
    {"calls call", "type", "c"},
    {"puts put", "type", "p", false, "knock_in"},
    {"american amerikanisch amer", "exercise", "a"},
    {"bermudan bermuda", "exercise", "b"},
    {"asian", "product", "asian"},
    {"lookback", "product", "lookback"},
    {"digital binary cashornothing assetornothing", "product", "digital"},
    {"barrier knockout knockin upandout upandin downandout downandin upout upin downout downin", "product",
     "barrier autocall phoenix", false, "barrier"},
    {"rko rki uoc uop uic uip doc dop dic dip ko ki", "product", "barrier autocall phoenix", true, "barrier"},
    {"worstof", "product", "worstof autocall phoenix"},
    {"bestof", "product", "bestof"},
    {"basket rainbow", "product", "basket worstof bestof autocall phoenix"},
    {"autocallable autocall", "product", "autocall phoenix"},
    {"quanto", "fx_fixed", "?", false, "fx_fixed"},
    {"arithmetic", "average", "arithmetic"},
    {"geometric", "average", "geometric"},
    {"heston", "model", "heston"},
    {"merton", "model", "merton"},
    {"localvol", "model", "localvol dupire"},
    {"cliquet chooser onetouch notouch double bates sabr straddle strangle butterfly condor collar "
     "riskreversal"},
});

/// These say nothing that a row does not say by default.
constexpr std::string_view plain_words = "european vanilla plain options option style blackscholes";

constexpr std::size_t longest_phrase = 40;

/// These are in the names of companies too, or in everyday use, so they count only beside an option's word.
constexpr std::string_view common_words =
    "american amer bermuda asian digital binary barrier arithmetic geometric heston merton bestof basket "
    "rainbow "
    "double bates sabr butterfly condor collar upin downin upout downout";
constexpr std::string_view option_words = "call calls put puts c p option options style exercise";
/// After one of these, such a word belongs to a name: Anglo American, a call on KO.
constexpr std::string_view starts_of_names = "anglo pan latin western marathon galaxy on";

constexpr std::size_t longest_text = 1000;

bool row_says(const Row& row, const Phrase& phrase) {
  if (phrase.column.empty()) return false;
  if (!phrase.or_filled.empty() && !is_void(row.text(phrase.or_filled))) return true;
  const std::string own = plain_letters(row.text(phrase.column));
  const auto is_said = [&](std::string_view word) {
    return word.size() == 1 ? own.starts_with(word) : own.find(word) != std::string::npos;
  };
  return !first_of(phrase.own, is_said).empty();
}

/// A cell such as "Up-and-out call", which has terms and nothing else.
CellTerms read_phrases(const Row& row, std::string_view cell) {
  if (cell.size() > longest_phrase || std::ranges::any_of(cell, is_digit)) return {};
  std::string letters = plain_letters(cell);
  // A single letter may be anything, unless the book has no other word on its type.
  if (letters.size() == 1 && row.header("type").empty())
    letters = letters == "c" ? "call" : (letters == "p" ? "put" : "");
  CellTerms reading{.is_of_terms = !letters.empty(), .depends_on_row = !letters.empty()};
  for (std::string_view rest = letters; !rest.empty();) {
    const auto leads = [&](std::string_view word) { return rest.starts_with(word); };
    std::string_view word = first_of(plain_words, leads);
    for (const Phrase& phrase : phrases) {
      if (!word.empty()) break;
      if (!phrase.is_initials) word = first_of(phrase.spellings, leads);
      if (!word.empty() && !reading.unsaid && !row_says(row, phrase)) reading.unsaid = phrase.column;
    }
    if (word.empty()) return {};
    rest.remove_prefix(word.size());
  }
  return reading;
}

struct Spelling {
  std::string_view letters;
  const Phrase* phrase;
};

/// By a hash of their first two letters, since a long book has millions of words to look up.
const std::vector<Spelling>& spellings_like(std::string_view text) {
  const auto bucket = [](std::string_view word) {
    return static_cast<unsigned char>(word[0] * 31 + word[1]);
  };
  static const auto buckets = [&] {
    std::array<std::vector<Spelling>, 256> all;
    for (const Phrase& phrase : phrases) {
      first_of(phrase.spellings, [&](std::string_view letters) {
        all[bucket(letters)].push_back({letters, &phrase});
        return false;
      });
    }
    return all;
  }();
  return buckets[bucket(text)];
}

/// A description, such as "AAPL American Call", as runs of letters and runs of digits.
class FreeText {
 public:
  explicit FreeText(std::string_view cell) {
    letters_.reserve(cell.size());
    words_.reserve(cell.size() / 2);
    for (std::size_t at = 0; at < cell.size(); ++at) {
      const char c = cell[at];
      if (!is_alphanumeric(c)) continue;
      if (at == 0 || !is_alphanumeric(cell[at - 1]) || is_digit(c) != is_digit(cell[at - 1]))
        words_.push_back({letters_.size(), true});
      words_.back().in_capitals = words_.back().in_capitals && is_upper(c);
      letters_ += lowered(c);
    }
  }

  [[nodiscard]] CellTerms terms(const Row& row) const {
    CellTerms terms;
    for (std::size_t first = 0; first < words_.size(); ++first) {
      const std::string_view rest = joined(first, words_.size());
      if (rest.size() < 2) break;
      for (const auto& [letters, phrase] : spellings_like(rest)) {
        if (!rest.starts_with(letters)) continue;
        std::size_t end = first + 1;
        while (joined(first, end).size() < letters.size()) ++end;
        if (joined(first, end) != letters || !is_meant(*phrase, first, end)) continue;
        terms.depends_on_row = true;
        if (!terms.unsaid && !row_says(row, *phrase)) terms.unsaid = phrase->column;
      }
    }
    return terms;
  }

 private:
  struct Word {
    std::size_t start;
    bool in_capitals;
  };

  [[nodiscard]] std::string_view joined(std::size_t first, std::size_t end) const {
    const auto start = [&](std::size_t word) {
      return word < words_.size() ? words_[word].start : letters_.size();
    };
    return std::string_view(letters_).substr(start(first), start(end) - start(first));
  }

  [[nodiscard]] bool is_meant(const Phrase& phrase, std::size_t first, std::size_t end) const {
    const std::string_view spelling = joined(first, end);
    const std::string_view before = first == 0 ? "" : joined(first - 1, first);
    const std::string_view after = joined(end, end + 1);
    const auto is_number = [](std::string_view word) { return !word.empty() && is_digit(word.front()); };
    if (phrase.column == "type") {
      const auto is_ticker = [&](std::size_t word) {
        return word < words_.size() && words_[word].in_capitals;
      };
      return is_number(before) || is_number(after) || (first > 0 && is_ticker(first - 1) && after.empty()) ||
             (after == "on" && is_ticker(end + 1));
    }
    if (!phrase.is_initials && !is_among(spelling, common_words)) return true;
    if (is_among(before, starts_of_names)) return false;

    bool follows_option = false;
    for (std::size_t word = 0; word < first; ++word)
      follows_option = follows_option || is_among(joined(word, word + 1), option_words);
    const bool ends_description = follows_option && (after.empty() || is_number(after));
    if (!phrase.is_initials) return ends_description || is_among(after, option_words);
    const bool is_level = words_.size() == 2 && is_number(after);
    // KO and DOC are tickers too, and a ticker comes before the option's words.
    return end == first + 1 && words_[first].in_capitals &&
           (ends_description || is_level || !is_among(spelling, "ko ki doc"));
  }

  std::string letters_;
  std::vector<Word> words_;
};

}  // namespace

CellTerms terms_in(const Row& row, std::string_view cell) {
  if (const CellTerms whole = read_phrases(row, cell); whole.is_of_terms) return whole;
  const auto are_letters = [](char a, char b) { return is_lower(lowered(a)) && is_lower(lowered(b)); };
  if (std::ranges::adjacent_find(cell, are_letters) == cell.end()) return {};
  return FreeText(cell.substr(0, longest_text)).terms(row);
}

}  // namespace furrow::jobs::price
