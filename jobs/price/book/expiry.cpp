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
  if (has_time(expiry) && !today.seconds) {
    row.refuse(row.has("expiry_time") ? "expiry_time" : "expiry",
               R"(has a time of day, and --valuation-date has none; write that like "2027-01-05 09:30")");
  }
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
    row.refuse("expiry", "and --valuation-date must both have a time zone, such as Z or -05:00, or neither");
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
  if (!today) row.refuse("expiry", "needs --valuation-date");
  const double years = days_until(row, *today) / days_in_year;
  if (years < 0) row.refuse("expiry", "is before the valuation date");
  if (years > longest_maturity)
    row.refuse("expiry", fmt::format("is more than {:g} years away", longest_maturity));
  if (row.has("maturity") && std::fabs(stated_years(row) - years) > 0.01)
    row.refuse("maturity", fmt::format("contradicts the expiry, which is {:.4f} years away", years));
  return years;
}

}  // namespace furrow::jobs::price
