#include "price/book/conventions.hpp"

#include <spdlog/fmt/fmt.h>

#include <array>

#include "price/book/words.hpp"
#include "price/cells.hpp"

namespace furrow::jobs::price {
namespace {

struct Convention {
  std::string_view column;
  bool lists_covered;  ///< Whether the spellings are all that pass, or all that do not.
  std::string_view spellings;
  std::string_view advice;
};

constexpr std::array conventions = std::to_array<Convention>({
    {"day_count", true, "act365 act365f act365fixed actual365 actual365f actual365fixed a365 a365f 365",
     "furrow counts ACT/365, so convert the row's maturity, rates and vol"},
    {"compounding", true, "continuous continuously cont cc",
     "convert the row's rates to continuous compounding"},
    {"underlying_type", false,
     "future futures fut forward fwd indexfuture indexfutures commodityfuture bondfuture",
     "for an option on a future, make the dividend equal to the rate, and empty this cell"},
});

/// Dates that stand for a missing start_date. A note is struck when it is traded, but an option's fixings may
/// begin much later.
constexpr std::array<std::string_view, 3> signs_of_start = {"inception_date", "issue_date", "trade_date"};

[[noreturn]] void refuse_date(const Row& row, std::string_view column, std::string_view why) {
  row.refuse(column,
             fmt::format(R"({}; if it does not matter, give --ignore-column "{}")", why, row.header(column)));
  std::abort();  // A virtual call does not carry [[noreturn]].
}

}  // namespace

Conventions::Conventions(const Row& row, const std::optional<Moment>& today)
    : today_(today), has_dates_(row.has_column("start_date") || row.has_column("valuation_date")) {
  for (const std::string_view column : signs_of_start) has_dates_ = has_dates_ || row.has_column(column);
  for (std::size_t place = 0; place < conventions.size(); ++place) {
    if (row.has_column(conventions[place].column)) stated_.push_back(place);
  }
}

void Conventions::check(const Row& row, std::string_view past_column) const {
  for (const std::size_t place : stated_) {
    const Convention& convention = conventions[place];
    std::string word = row.keyword(convention.column);
    std::erase_if(word, [](char c) { return !is_alphanumeric(c); });
    if (!word.empty() && word != "na" && is_among(word, convention.spellings) != convention.lists_covered)
      row.refuse(convention.column, fmt::format("is not covered; {}", convention.advice));
  }
  if (has_dates_) check_dates(row, past_column);
}

void Conventions::check_dates(const Row& row, std::string_view past_column) const {
  std::optional<Moment> today = today_;
  if (!is_void(row.text("valuation_date"))) {
    if (!today) today = row.moment("valuation_date");
    if (today->days != row.date("valuation_date"))
      refuse_date(row, "valuation_date", "differs from --valuation-date");
  }
  // A list of dates shows which are past.
  const bool lacks_past = !past_column.empty() && is_blank(row.text(past_column)) &&
                          (past_column != "past_fixings" || is_void(row.text("past_average")));
  const auto days_until = [&](std::string_view column) {
    if (!today) refuse_date(row, column, "needs --valuation-date, to show whether the option has started");
    const i64 days = row.date(column) - today->days;
    if (days < 0 && lacks_past) {
      refuse_date(row, column,
                  fmt::format("is before the valuation date, and furrow does not know the path since then; "
                              "give the row's {}",
                              past_column));
    }
    return days;
  };
  if (!is_void(row.text("start_date"))) {
    if (days_until("start_date") > 0)
      refuse_date(row, "start_date", "is after the valuation date, and furrow prices no forward start");
    return;
  }
  if (!lacks_past) return;
  // A note is issued some days after it is struck, so a later date is no forward start.
  for (const std::string_view column : signs_of_start) {
    const bool counts = column != "trade_date" || past_column == "initial";
    if (counts && !is_void(row.text(column))) days_until(column);
  }
}

}  // namespace furrow::jobs::price
