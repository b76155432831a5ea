#include "input/dates.hpp"

#include <spdlog/fmt/fmt.h>

#include <array>
#include <boost/algorithm/string/case_conv.hpp>
#include <chrono>
#include <regex>

namespace furrow {
namespace {

constexpr std::size_t longest_date = 60;

Date no_date() { return {.fault = "is not a date; write it like 2027-03-19"}; }

Date date_of(int year, int month, int day) {
  const std::chrono::year_month_day date = std::chrono::year(year) / month / day;
  if (!date.ok()) return no_date();
  return {std::chrono::sys_days(date).time_since_epoch().count(),
          fmt::format("{:04}-{:02}-{:02}", year, month, day)};
}

Date with_month_name(const std::string& year, const std::string& name, const std::string& day) {
  constexpr std::array<std::string_view, 12> months = {"january",   "february", "march",    "april",
                                                       "may",       "june",     "july",     "august",
                                                       "september", "october",  "november", "december"};
  for (std::size_t month = 0; month < months.size(); ++month) {
    if (!months[month].starts_with(name)) continue;
    return date_of(std::stoi(year) + (year.size() == 2 ? 2000 : 0), static_cast<int>(month) + 1,
                   std::stoi(day));
  }
  return no_date();
}

Date in_either_order(int year, int first, int second) {
  Date month_first = date_of(year, first, second);
  Date day_first = date_of(year, second, first);
  if (!day_first.fault.empty() || first == second) return month_first;
  if (!month_first.fault.empty()) return day_first;
  return {.fault = fmt::format("could be {} or {}; write it in that form", month_first.iso, day_first.iso)};
}

}  // namespace

Date parse_date(std::string_view text) {
  static const std::string time = R"((?:[t ]\d{1,2}:[\d:.]+(?:z| ?[ap]m)?)?)";
  static const std::regex year_first(R"((\d{4})[-/.](\d\d?)[-/.](\d\d?))" + time);
  static const std::regex compact(R"((\d{4})(\d\d)(\d\d))");
  static const std::regex year_last(R"((\d\d?)([-/.])(\d\d?)\2(\d{4}))" + time);
  static const std::regex day_then_name(R"((\d\d?)[-/ ]?([a-z]{3,})[-/, ]*(\d{4}|\d\d))" + time);
  static const std::regex name_then_day(R"(([a-z]{3,})\.? (\d\d?),? (\d{4}))" + time);

  if (text.size() > longest_date) return no_date();
  const std::string plain = boost::to_lower_copy(std::string(text));
  std::smatch parts;
  const auto number = [&](std::size_t part) { return std::stoi(parts[part]); };
  if (std::regex_match(plain, parts, year_first) || std::regex_match(plain, parts, compact)) {
    return date_of(number(1), number(2), number(3));
  }
  if (std::regex_match(plain, parts, year_last)) {
    // Wherever dots are used, the day comes first.
    return parts[2] == "." ? date_of(number(4), number(3), number(1))
                           : in_either_order(number(4), number(1), number(3));
  }
  if (std::regex_match(plain, parts, day_then_name)) return with_month_name(parts[3], parts[2], parts[1]);
  if (std::regex_match(plain, parts, name_then_day)) return with_month_name(parts[3], parts[1], parts[2]);
  return no_date();
}

}  // namespace furrow
