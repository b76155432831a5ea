#include "price/book/units.hpp"

#include <spdlog/fmt/fmt.h>

#include <array>
#include <boost/algorithm/string/predicate.hpp>
#include <charconv>
#include <cmath>

#include "price/book/expiry.hpp"
#include "price/book/lists.hpp"
#include "price/book/words.hpp"
#include "price/cells.hpp"

namespace furrow::jobs::price {

struct HeaderUnit {
  std::string_view columns;
  std::string_view words;
  double times = 1;
  double over = 1;
  std::string_view refusal{};  ///< For a unit that cannot be converted.
};

namespace {

constexpr std::string_view times = "maturity first_fixing fixing_times observation_times";
constexpr std::string_view fractions =
    "rate dividend vol heston_v0 heston_theta heston_xi heston_rho jump_rate jump_mean jump_vol "
    "correlation weights foreign_rate fx_vol fx_correlation autocall_level coupon coupon_barrier knock_in "
    "put_strike";
constexpr std::string_view prices = "spot strike barrier rebate extreme cash initial past_average notional";
constexpr double percent = 100;
/// No market's usual vol is under 2%, so a column that is mostly below 2 holds fractions.
constexpr double least_usual_vol_points = 2;

/// A unit that is refused counts wherever it stands in a header. Of the others, the header's first counts.
constexpr std::array units = std::to_array<HeaderUnit>({
    {.columns = times,
     .words =
         "business bus trading working workdays weekdays bd bdays hours hrs minutes mins seconds quarters",
     .refusal = "is in a unit that furrow cannot convert; give calendar days, years or an expiry date"},
    {.columns = "dividend",
     .words = "$ € £ ¥ usd eur gbp jpy chf cad aud cents pence cash amount amt share dps",
     .refusal =
         "is an amount of money, by its header; give a yearly yield, or cash_dividends as time:amount"},
    {.columns = "coupon",
     .words = "pa py couponpa cpnpa ann annual annum yearly year yr apr apy yield",
     .refusal = "is yearly, by its header; give the coupon of one observation, under the header coupon"},
    {.columns = "coupon",
     .words = "rate",
     .refusal = "is a rate, by its header, and so may be yearly; give the coupon of one observation, under "
                "the header coupon"},
    {.columns = "rate_curve dividend_curve vol_curve cash_dividends",
     .words = "% pct percent percentage bp bps days weeks months",
     .refusal =
         "has a unit in its header, which a list of pairs cannot take; write it in each pair, as in 6m:4%"},
    {.columns = "rate dividend vol",
     .words = "daily weekly monthly quarterly",
     .refusal =
         "is not yearly, by its header; give a yearly figure, under a header that says no other period"},
    {.columns = prices,
     .words = "% pct percent percentage bp bps",
     .refusal = "is a percentage, by its header; give the price itself"},
    {fractions, "% pct percent percentage", 1, percent},
    {fractions, "bp bps basispoints", 1, 10'000},
    {times, "d day days dte", 1, days_in_year},
    {times, "w wk wks week weeks", 7, days_in_year},
    {times, "m mo mos mth mths month months", 1, 12},
    {times, "y yr yrs year years"},
});

/// Also run together with another word, as in "ratebps" and "daystoexpiry".
bool spells(std::string_view word, std::string_view unit) {
  if (word == unit) return true;
  if (word.ends_with("gbp") || word.ends_with("today")) return false;
  return ((unit.size() >= 3 || unit == "bp") && word.ends_with(unit)) ||
         (unit.size() >= 4 && word.starts_with(unit));
}

const HeaderUnit* unit_in(std::string_view column, std::string_view header) {
  std::vector<std::string> words = words_of(header);
  // Initials, as in "p.a." and "b.p.".
  for (std::size_t place = 1, count = words.size(); place < count; ++place) {
    if (words[place - 1].size() == 1 && words[place].size() == 1)
      words.push_back(words[place - 1] + words[place]);
  }
  words.push_back(plain_letters(header));
  for (const std::string_view sign : {"%", "$", "€", "£", "¥"}) {
    if (header.find(sign) != std::string_view::npos) words.emplace_back(sign);
  }
  // "USD Dividend Yield" is no cash.
  const bool is_yield = plain_letters(header).find("yield") != std::string::npos;
  for (const bool is_refused : {true, false}) {
    for (const std::string& word : words) {
      for (const HeaderUnit& unit : units) {
        if (unit.refusal.empty() == is_refused || !is_among(column, unit.columns) ||
            (is_yield && unit.columns == "dividend"))
          continue;
        if (!first_of(unit.words, [&](std::string_view known) { return spells(word, known); }).empty())
          return &unit;
      }
    }
  }
  return nullptr;
}

double converted(double number, const HeaderUnit& unit) {
  return unit.columns == fractions ? decimal_quotient(number, unit.over) : number * unit.times / unit.over;
}

}  // namespace

bool is_computed_fraction(const Row& row, std::string_view column) {
  const std::string_view text = row.text(column);
  const std::size_t mark = text.find_last_of(".,");
  return (boost::iequals(row.header(column), "iv") || boost::istarts_with(row.header(column), "implied")) &&
         mark != std::string_view::npos && text.size() - mark > 3 &&
         row.median(column) < least_usual_vol_points;
}

double decimal_quotient(double number, double power_of_ten) {
  double quotient = number / power_of_ten;
  const std::string digits = fmt::format("{:.14e}", quotient);
  std::from_chars(digits.data(), digits.data() + digits.size(), quotient);  // strtod would heed the locale.
  return quotient;
}

std::optional<double> years_of_tenor(std::string_view text) {
  double count = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), count, std::chars_format::fixed);
  const std::string_view name(end, text.end());
  if (error != std::errc() || !std::isfinite(count) || count < 0 || std::ranges::any_of(name, is_digit))
    return std::nullopt;
  for (const HeaderUnit& unit : units) {
    if (unit.columns == times && unit.refusal.empty() && is_among(plain_letters(name), unit.words))
      return converted(count, unit);
  }
  return std::nullopt;
}

RowInUnits::RowInUnits(const Row& row, const std::vector<Column>& columns) : row_(&row) {
  for (const Column& column : columns) {
    if (row.header(column.name).empty()) continue;
    if (const HeaderUnit* unit = unit_in(column.name, row.header(column.name))) stated_[column.name] = unit;
  }
}

const HeaderUnit* RowInUnits::unit_of(std::string_view column) const {
  const auto found = stated_.find(column);
  if (found == stated_.end()) return nullptr;
  const HeaderUnit* unit = found->second;
  const bool row_says = has_percent_sign(row_->text(column)) ||
                        (column == "vol" && unit->over == percent && row_->has("vol_unit"));
  return row_says && unit->refusal.empty() ? nullptr : unit;
}

std::string_view RowInUnits::text(std::string_view column) const {
  const HeaderUnit* unit = unit_of(column);
  const std::optional<double> number =
      unit != nullptr && unit->columns == fractions ? row_->try_number(column) : std::nullopt;
  if (!number) return row_->text(column);
  return texts_[std::string(column)] = fmt::format("{}%", *number * percent / unit->over);
}

std::optional<double> RowInUnits::try_number(std::string_view column) const {
  const std::optional<double> number = row_->try_number(column);
  const HeaderUnit* unit = unit_of(column);
  return number && unit != nullptr ? converted(*number, *unit) : number;
}

double RowInUnits::number(std::string_view column) const {
  const double number = row_->number(column);
  const HeaderUnit* unit = unit_of(column);
  if (unit == nullptr || number == 0) return number;
  if (!unit->refusal.empty()) refuse(column, unit->refusal);
  // A spreadsheet may show 25% under such a header, and save 0.25.
  if (column == "vol" && unit->over == percent && median(column) < least_usual_vol_points)
    refuse(column,
           "is in percent by its header, but its column looks like fractions; give --set vol_unit=fraction "
           "or --set vol_unit=percent");
  return converted(number, *unit);
}

void RowInUnits::refuse(std::string_view column, std::string_view why) const {
  row_->refuse(column, why);
  std::abort();  // A virtual call does not carry [[noreturn]].
}

MixedUnits::MixedUnits(const Row& row)
    : watched_{{"rate", least_doubtful_rate}, {"dividend", 0}, {"vol", least_doubtful_vol}} {
  std::erase_if(watched_, [&](const Watched& watched) { return row.header(watched.column).empty(); });
}

void MixedUnits::look_at(const Row& row) {
  bool row_has_percentage = false;
  for (Watched& watched : watched_) {
    if (row.text(watched.column).find('%') != std::string_view::npos)
      row_has_percentage = watched.has_percentage = true;
  }
  for (Watched& watched : watched_) {
    const std::string_view cell = row.text(watched.column);
    if (cell.find_first_of(" ;|[") == std::string_view::npos) {
      look_at_bare(row, watched, row_has_percentage);
      continue;
    }
    for (const std::string_view item : items_of(cell)) {
      const CellPart part(row, watched.column, item);
      look_at_bare(row, watched, row_has_percentage);
    }
  }
}

void MixedUnits::look_at_bare(const Row& row, Watched& watched, bool row_has_percentage) {
  if (watched.is_beside_percentage || (!watched.fault.empty() && !row_has_percentage)) return;
  if (!row.has(watched.column) || has_percent_sign(row.text(watched.column))) return;
  const double value = row.try_number(watched.column).value_or(0);
  if (value == 0 || std::fabs(value) < watched.least_doubtful) return;
  if (watched.column == "vol" && (row.has("vol_unit") || is_computed_fraction(row, "vol"))) return;
  watched.is_beside_percentage = row_has_percentage;
  watched.fault = fmt::format(
      R"(line {}, {:.60}: "{:.60}" has no %, unlike other cells of its row or column; write {:g}% or {:g}%{})",
      row.line(), row.header(watched.column), row.text(watched.column), value * percent, value,
      watched.column == "dividend" ? " if it is a yield; cash goes in cash_dividends" : "");
}

void MixedUnits::absorb(const MixedUnits& later) {
  for (std::size_t place = 0; place < watched_.size(); ++place) {
    Watched& own = watched_[place];
    const Watched& other = later.watched_[place];
    if (own.fault.empty() || (other.is_beside_percentage && !own.is_beside_percentage))
      own.fault = other.fault;
    own.has_percentage = own.has_percentage || other.has_percentage;
    own.is_beside_percentage = own.is_beside_percentage || other.is_beside_percentage;
  }
}

std::string MixedUnits::faults(std::string_view file_name) const {
  std::string lines;
  for (const Watched& watched : watched_) {
    if (!watched.fault.empty() && (watched.has_percentage || watched.is_beside_percentage))
      lines += fmt::format("{} {}\n", file_name, watched.fault);
  }
  return lines;
}

}  // namespace furrow::jobs::price
