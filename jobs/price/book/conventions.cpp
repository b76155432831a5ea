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

}  // namespace

Conventions::Conventions(const Row& row, const std::optional<Moment>& today)
    : today_(today), has_dates_(row.has_column("start_date") || row.has_column("valuation_date")) {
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
  const auto refuse = [&](std::string_view column, std::string_view why) {
    row.refuse(column, fmt::format(R"({}; if it does not matter, give --ignore-column "{}")", why,
                                   row.header(column)));
  };
  std::optional<Moment> today = today_;
  if (!is_void(row.text("valuation_date"))) {
    if (!today) today = row.moment("valuation_date");
    if (today->days != row.date("valuation_date")) refuse("valuation_date", "differs from --valuation-date");
  }
  if (is_void(row.text("start_date"))) return;
  if (!today) return refuse("start_date", "needs --valuation-date, to show whether the option has started");
  const i64 start = row.date("start_date");
  if (start > today->days)
    refuse("start_date", "is after the valuation date, and furrow prices no forward start");
  if (start == today->days || past_column.empty() || !is_blank(row.text(past_column))) return;
  // A list of dates shows which are past.
  if (past_column == "past_fixings" && !is_void(row.text("past_average"))) return;
  refuse("start_date",
         fmt::format("is before the valuation date, and furrow does not know the path since then; "
                     "give the row's {}",
                     past_column));
}

}  // namespace furrow::jobs::price
