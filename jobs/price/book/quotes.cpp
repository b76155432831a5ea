#include "price/book/quotes.hpp"

#include <spdlog/fmt/fmt.h>

#include <set>

#include "furrow/error.hpp"
#include "price/book/columns.hpp"
#include "price/book/conventions.hpp"
#include "price/book/expiry.hpp"
#include "price/book/units.hpp"
#include "price/book/words.hpp"

namespace furrow::jobs::price {
namespace {

struct QuoteKind {
  std::string_view name;
  std::string_view spellings;  ///< By their letters alone.
  double (*read)(const Row& row, std::string_view column);
  double least_doubtful =
      HUGE_VAL;  ///< From this size, a bare one may be a percentage where others have a %.
};

/// In the order of Quote.
const std::array quote_kinds = std::to_array<QuoteKind>({
    {"spot", "spot spots spotprice price", price_in},
    {"rate", "rate rates zerorate interestrate riskfreerate ratecurve", rate_in, least_doubtful_rate},
    {"dividend", "dividend div dividendyield divyield dividendcurve", dividend_in, 0},
    {"cash_dividend", "cashdividend cashdividends cashdiv discretedividend", amount_in},
    {"vol", "vol vols volatility impliedvol impliedvolatility iv volcurve volsurface", vol_in,
     least_doubtful_vol},
    {"correlation", "correlation correlations corr correl", correlation_in},
});

const QuoteKind& kind_of_quote(Quote quote) { return quote_kinds.at(static_cast<std::size_t>(quote)); }

Quote quote_in(const Row& row) {
  const std::string letters = plain_letters(row.text("quote"));
  std::size_t place = 0;
  while (place < quote_kinds.size() && !is_among(letters, quote_kinds.at(place).spellings)) ++place;
  if (place == quote_kinds.size())
    row.refuse("quote", "is not one of: spot, rate, dividend, cash_dividend, vol, correlation");
  return static_cast<Quote>(place);
}

/// A line's maturity and strike, if it has them.
using QuotePlace = std::pair<std::optional<double>, std::optional<double>>;

struct QuoteLine {
  double value;
  u64 line;
};

using QuoteLines = std::map<QuotePlace, QuoteLine>;

std::optional<double> quoted_maturity(const Row& row, const std::optional<Moment>& today) {
  const bool has_years = !is_blank(row.text("maturity"));
  if (is_blank(row.text("expiry")) || (has_years && !today))
    return has_years ? std::optional(time_in(row, "maturity", today)) : std::nullopt;
  const double years = date_in(row, "expiry", today);
  if (has_years && std::fabs(time_in(row, "maturity", today) - years) > calendar_rounding)
    row.refuse("maturity", fmt::format("contradicts the expiry, which is {:.4f} years away", years));
  return years;
}

QuotePlace place_in(const Row& row, Quote quote, const std::optional<Moment>& today) {
  QuotePlace place{quoted_maturity(row, today), std::nullopt};
  auto& [maturity, strike] = place;
  const std::string_view dated_by = is_blank(row.text("expiry")) ? "maturity" : "expiry";
  const std::string_view name = kind_of_quote(quote).name;
  if (!is_void(row.text("strike"))) {
    if (quote != Quote::vol)
      row.refuse("strike", fmt::format("is for a vol, and this is a {}; empty the cell", name));
    if (!maturity) row.refuse("strike", "needs a maturity or an expiry");
    if (has_percent_sign(row.text("strike")))
      row.refuse("strike", "is a percentage, and strikes are prices; multiply a moneyness by the spot");
    strike = price_in(row, "strike");
  }
  if (quote == Quote::spot || quote == Quote::correlation) {
    if (maturity.value_or(0) != 0)
      row.refuse(dated_by, fmt::format("is not for a {}, which is one figure; empty the cell", name));
    maturity.reset();
  } else if (quote == Quote::cash_dividend) {
    if (!maturity) row.refuse("quote", "needs its ex-date, as the maturity or the expiry");
  } else if (maturity.value_or(0) < 0) {
    row.refuse(dated_by, "is before today; delete the quote, or correct --valuation-date");
  }
  return place;
}

std::string_view shape_of(const QuotePlace& place) {
  if (place.second) return "a strike";
  return place.first ? "a maturity and no strike" : "no maturity";
}

/// The file's lines, checked against those above them.
class QuoteReader {
 public:
  QuoteReader(const Row& first, const std::vector<Column>& columns, const std::optional<Moment>& today)
      : today_(today), units_(first, columns), conventions_(first, today) {}

  void read(const Row& as_written) {
    const Row& row = units_.view_of(as_written);
    conventions_.check(row, "");
    const Quote quote = quote_in(row);
    const QuotePlace place = place_in(row, quote, today_);
    const double value = kind_of_quote(quote).read(row, "value");
    if (place.second && value == 0) row.refuse("value", "is no implied vol; delete the quote");
    check_unit(row, quote, value);
    std::string key = key_of_name(row.text("underlying"));
    if (quote == Quote::correlation && !key.empty()) key = key_of_pair(row, key, value);

    if (!key.empty() && keys_.insert(key).second)
      names_.push_back({key, std::string(row.text("underlying")), row.line(), quote == Quote::correlation});
    QuoteLines& lines = lines_[{std::move(key), quote}];
    if (!lines.empty() && shape_of(lines.begin()->first) != shape_of(place)) {
      row.refuse("quote",
                 fmt::format("has {}, but on line {} it has {}; give one figure, one curve or one surface",
                             shape_of(place), lines.begin()->second.line, shape_of(lines.begin()->first)));
    }
    const QuoteLine& first = lines.emplace(place, QuoteLine{value, row.line()}).first->second;
    if (quote == Quote::cash_dividend && first.line != row.line()) {
      row.refuse("value",
                 fmt::format("has the ex-date of line {}; if both are paid, add them together on one line",
                             first.line));
    }
    if (first.value != value)
      row.refuse("value", fmt::format("differs from the same quote on line {}, which is {}; keep one",
                                      first.line, first.value));
  }

  [[nodiscard]] const std::map<std::pair<std::string, Quote>, QuoteLines>& lines() const { return lines_; }
  /// All of them, with a spot or without.
  [[nodiscard]] const std::vector<Spotless>& names() const { return names_; }

  /// A spreadsheet saves a merged cell's name on its first line alone, and the others would hold for all.
  void require_names(std::string_view file_name) const {
    const auto is_single = [](const Spotless& name) { return !name.is_pair; };
    const auto named = std::ranges::find_if(names_, is_single);
    if (named == names_.end()) return;
    const bool has_several = std::ranges::count_if(names_, is_single) > 1;
    std::string faults;
    for (const Quote quote : {Quote::spot, Quote::cash_dividend, Quote::vol}) {
      const auto unnamed = lines_.find({"", quote});
      if (unnamed == lines_.end() || (quote == Quote::vol && !unnamed->second.begin()->first.second))
        continue;
      if (!has_several && !lines_.contains({named->key, quote})) continue;
      u64 line = std::numeric_limits<u64>::max();
      for (const auto& quoted : unnamed->second) line = std::min(line, quoted.second.line);
      faults += fmt::format(
          "{}{} line {}: this {} has no underlying, though other lines have; name it on every such line",
          faults.empty() ? "" : "\n", file_name, line,
          quote == Quote::vol ? "quote of a surface" : kind_of_quote(quote).name);
    }
    if (!faults.empty()) throw InputError(faults);
  }

 private:
  /// The key that the pair has had in the other order, if any. A name may have several words.
  std::string key_of_pair(const Row& row, const std::string& key, double value) const {
    if (key.find(' ') == std::string::npos)
      row.refuse("underlying", "is one name, and a correlation needs two, such as ACME BOLT");
    for (std::size_t gap = key.find(' '); gap != std::string::npos; gap = key.find(' ', gap + 1)) {
      std::string swapped = key.substr(gap + 1) + ' ' + key.substr(0, gap);
      if (swapped == key && value != 1)
        row.refuse("value", "is an asset's correlation with itself, which is 1");
      if (lines_.contains({swapped, Quote::correlation})) return swapped;
    }
    return key;
  }

  void check_unit(const Row& row, Quote quote, double value) {
    const bool has_sign = has_percent_sign(row.text("value"));
    const bool is_doubtful = !has_sign && value != 0 &&
                             std::fabs(value) >= kind_of_quote(quote).least_doubtful &&
                             !(quote == Quote::vol && row.has("vol_unit"));
    if (!has_sign && !is_doubtful) return;
    first_lines_.emplace(std::pair(quote, has_sign), row.line());
    const auto unlike = first_lines_.find({quote, !has_sign});
    // Once is enough where every later line would be named for one above it.
    if (unlike == first_lines_.end() || (has_sign && first_lines_.at({quote, true}) != row.line())) return;
    row.refuse("value", fmt::format("has {} %, unlike the {} on line {}; write both with it",
                                    has_sign ? "a" : "no", kind_of_quote(quote).name, unlike->second));
  }

  std::optional<Moment> today_;
  RowInUnits units_;
  Conventions conventions_;
  std::map<std::pair<std::string, Quote>, QuoteLines> lines_;
  std::set<std::string> keys_;
  std::vector<Spotless> names_;
  /// By kind, of those with a percent sign and of the doubtful ones without.
  std::map<std::pair<Quote, bool>, u64> first_lines_;
};

Quoted quoted_by(const QuoteLines& lines) {
  Quoted quoted;
  std::vector<VolQuote> vols;
  for (const auto& [place, line] : lines) {
    const double maturity = place.first.value_or(0);
    if (!place.second) quoted.points.push_back({maturity, line.value});
    // What expires today has no variance, whatever its vol.
    if (place.second && maturity > 0) vols.push_back({maturity, *place.second, line.value});
  }
  if (!vols.empty()) quoted.surface = std::make_shared<const Surface>(std::move(vols));
  return quoted;
}

}  // namespace

std::string key_of_name(std::string_view name) {
  constexpr std::string_view separators = " \t\r\n,;|/:&_-*";
  std::string key;
  for (std::size_t start = name.find_first_not_of(separators); start != std::string_view::npos;) {
    const std::size_t end = name.find_first_of(separators, start);
    if (!key.empty()) key += ' ';
    for (const char c : name.substr(start, end - start)) key += lowered(c);
    start = name.find_first_not_of(separators, end);
  }
  return key == "n a" || key == "#n a" ? "" : key;
}

Quotes::Quotes(const InputFile& file, const TableFormat& format, const std::optional<Moment>& today)
    : file_name_(file.name) {
  const std::vector<Column> columns = market_columns();
  std::optional<QuoteReader> reader;
  const auto read = [&](const Row& row) {
    if (!reader) reader.emplace(row, columns, today);
    reader->read(row);
  };
  read_table(file, columns, {}, read, {.format = format});
  if (!reader) return;
  reader->require_names(file_name_);
  for (const auto& [subject, lines] : reader->lines()) {
    if (Quoted quoted = quoted_by(lines); quoted.surface || !quoted.points.empty())
      quoted_[subject.first][subject.second] = std::move(quoted);
  }
  for (const Spotless& name : reader->names()) {
    if (own(name.key, Quote::spot) == nullptr) spotless_.push_back(name);
  }
}

bool Quotes::knows(const std::string& key) const {
  const auto found = quoted_.find(key);
  return found != quoted_.end() && found->second.begin()->first != Quote::correlation;
}

const Quoted* Quotes::own(const std::string& key, Quote quote) const {
  const auto kinds = quoted_.find(key);
  if (kinds == quoted_.end()) return nullptr;
  const auto found = kinds->second.find(quote);
  return found == kinds->second.end() ? nullptr : &found->second;
}

const Quoted* Quotes::find(const std::string& key, Quote quote) const {
  const Quoted* quoted = own(key, quote);
  return quoted != nullptr ? quoted : own("", quote);
}

std::optional<double> Quotes::correlation(const std::string& one, const std::string& other) const {
  const Quoted* quoted = own(one + ' ' + other, Quote::correlation);
  if (quoted == nullptr) quoted = find(other + ' ' + one, Quote::correlation);
  return quoted == nullptr ? std::nullopt : std::optional(quoted->points.front().value);
}

}  // namespace furrow::jobs::price
