#include "price/book/expiry.hpp"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <cmath>

#include "price/book/units.hpp"
#include "price/book/words.hpp"
#include "price/cells.hpp"

namespace furrow::jobs::price {
namespace {

constexpr double longest_maturity = 100;
constexpr double seconds_in_day = 86'400;

constexpr std::string_view today_has_no_time =
    R"(has a time of day, and --valuation-date has none; write that like "2027-01-05 09:30")";
constexpr std::string_view zones_differ =
    "and --valuation-date must both have a time zone, such as Z or -05:00, or neither";

/// Spreadsheets and databases write midnight after a date that has no time.
bool has_time(const Moment& moment) { return moment.seconds.value_or(0) != 0; }

Moment expiry_in(const Row& row) {
  Moment expiry = row.moment("expiry");
  if (!row.has("expiry_time")) return expiry;
  const double seconds = row.time_of_day("expiry_time");
  if (has_time(expiry) && expiry.seconds != seconds)
    row.refuse("expiry_time", "contradicts the time in the expiry");
  expiry.seconds = seconds;
  return expiry;
}

double days_until(const Row& row, const Moment& today) {
  const Moment expiry = expiry_in(row);
  if (has_time(expiry) && !today.seconds)
    row.refuse(row.has("expiry_time") ? "expiry_time" : "expiry", today_has_no_time);
  if (has_time(today) && !expiry.seconds) {
    row.refuse(
        "expiry",
        "has no time of day, and --valuation-date has one; give the expiry's, as in --set expiry_time=16:00, "
        "or value on the date alone");
  }
  double seconds = expiry.seconds.value_or(0) - today.seconds.value_or(0);
  if (expiry.zone_offset && today.zone_offset) {
    seconds -= *expiry.zone_offset - *today.zone_offset;
  } else if ((expiry.zone_offset || today.zone_offset) && (has_time(expiry) || has_time(today))) {
    row.refuse("expiry", zones_differ);
  }
  return static_cast<double>(expiry.days - today.days) + seconds / seconds_in_day;
}

double stated_years(const Row& row) {
  const std::string_view text = row.text("maturity");
  if (std::ranges::count_if(text, [](char c) { return c == '-' || c == '/'; }) >= 2 ||
      std::ranges::count(text, '.') >= 2)
    row.refuse("maturity", "is a date, not years; add --column expiry=maturity and --valuation-date");
  if (text.empty() || !is_lower(lowered(text.back())))
    return plain_number(row, "maturity", 0, longest_maturity);
  const std::optional<double> years = years_of_tenor(text);
  if (!years || *years > longest_maturity)
    row.refuse(
        "maturity",
        fmt::format("is not a time of up to {:g} years; write years, or a tenor such as 30d, 2w, 6m or 1y",
                    longest_maturity));
  return *years;
}

}  // namespace

double maturity_in(const Row& row, const std::optional<Moment>& today) {
  if (!row.has("expiry") && row.has("expiry_time")) row.refuse("expiry_time", "needs an expiry date");
  if (!row.has("expiry") && !row.has_column("maturity") && (today || row.has_column("expiry")))
    row.refuse("expiry", "needs a date");
  if (!row.has("expiry") || (row.has("maturity") && !today)) return stated_years(row);
  if (is_lower(lowered(row.text("expiry").back())) && years_of_tenor(row.text("expiry")))
    row.refuse("expiry",
               "is a tenor, not a date; put it in the column maturity, as with --column maturity=expiry");
  if (!today) row.refuse("expiry", "needs --valuation-date");
  const double years = days_until(row, *today) / days_in_year;
  if (years < 0) row.refuse("expiry", "is before the valuation date");
  if (years > longest_maturity)
    row.refuse("expiry", fmt::format("is more than {:g} years away", longest_maturity));
  if (row.has("maturity") && std::fabs(stated_years(row) - years) > calendar_rounding)
    row.refuse("maturity", fmt::format("contradicts the expiry, which is {:.4f} years away", years));
  return years;
}

double date_in(const Row& row, std::string_view column, const std::optional<Moment>& today) {
  if (const std::optional<double> years = years_of_tenor(row.text(column));
      years && *years <= longest_maturity)
    return *years;
  const Moment moment = row.moment(column);
  if (!today) row.refuse(column, "needs --valuation-date");
  double seconds = 0;
  if (has_time(moment) && today->seconds) {
    if (moment.zone_offset.has_value() != today->zone_offset.has_value()) row.refuse(column, zones_differ);
    seconds =
        *moment.seconds - *today->seconds - (moment.zone_offset.value_or(0) - today->zone_offset.value_or(0));
  } else if (has_time(moment)) {
    row.refuse(column, today_has_no_time);
  }
  const double years =
      (static_cast<double>(moment.days - today->days) + seconds / seconds_in_day) / days_in_year;
  if (std::fabs(years) > longest_maturity)
    row.refuse(column, fmt::format("is more than {:g} years away", longest_maturity));
  return years;
}

double time_in(const Row& row, std::string_view column, const std::optional<Moment>& today) {
  constexpr std::size_t date_digits = 8;
  const std::string_view text = row.text(column);
  const bool is_run_of_digits = text.size() == date_digits && std::ranges::all_of(text, is_digit);
  if (!is_run_of_digits && row.try_number(column))
    return plain_number(row, column, -longest_maturity, longest_maturity);
  if (const std::optional<double> years = years_of_tenor(text); years && *years <= longest_maturity)
    return *years;
  const auto marks = std::ranges::count_if(text, [](char c) { return !is_digit(c); });
  if (!is_run_of_digits && marks < 2)
    return row.number(column);  // It is no date, and this says what it is not.
  return date_in(row, column, today);
}

LastDay::LastDay(const Row& row, double maturity, const std::optional<Moment>& today)
    : maturity_(maturity),
      date_(today && row.has("expiry") ? static_cast<double>(row.date("expiry") - today->days) / days_in_year
                                       : maturity) {}

double LastDay::fit(double time) const {
  constexpr double rounding = 1e-12;
  return (time == date_ && time != 0) || std::fabs(time - maturity_) <= rounding * maturity_ ? maturity_
                                                                                             : time;
}

}  // namespace furrow::jobs::price
