#include "input/dates.hpp"

#include <spdlog/fmt/fmt.h>

#include <array>
#include <boost/algorithm/string/case_conv.hpp>
#include <charconv>
#include <chrono>
#include <cmath>
#include <regex>

namespace furrow {
namespace {

constexpr std::size_t longest_date = 80;
constexpr int serial_of_1970 = 25'569;
constexpr int seconds_in_minute = 60;
constexpr int seconds_in_hour = 60 * seconds_in_minute;

Date no_date() { return {.fault = "is not a date; write it like 2027-03-19 or 2027-03-19 16:00"}; }

int full_year(const std::string& digits) { return std::stoi(digits) + (digits.size() == 2 ? 2000 : 0); }

Date date_of(int year, int month, int day) {
  const std::chrono::year_month_day date = std::chrono::year(year) / month / day;
  if (!date.ok()) return no_date();
  return {{std::chrono::sys_days(date).time_since_epoch().count()}};
}

Date with_month_name(const std::string& year, const std::string& name, const std::string& day) {
  constexpr std::array<std::string_view, 12> months = {"january",   "february", "march",    "april",
                                                       "may",       "june",     "july",     "august",
                                                       "september", "october",  "november", "december"};
  for (std::size_t month = 0; month < months.size(); ++month) {
    if (months[month].starts_with(name))
      return date_of(full_year(year), static_cast<int>(month) + 1, std::stoi(day));
  }
  return no_date();
}

Date in_order(DateOrder order, int year, int first, int second) {
  Date month_first = date_of(year, first, second);
  Date day_first = date_of(year, second, first);
  if (first == second || (!day_first.fault.empty() && !month_first.fault.empty())) return month_first;
  if (!day_first.fault.empty()) month_first.shows = DateOrder::month_first;
  if (!month_first.fault.empty()) day_first.shows = DateOrder::day_first;
  if (order != DateOrder::unknown) {
    const bool by_day = order == DateOrder::day_first;
    const Date& asked = by_day ? day_first : month_first;
    if (asked.fault.empty()) return asked;
    return {.fault = fmt::format("is not a date with --date-order {}", by_day ? "dmy" : "mdy")};
  }
  if (!day_first.fault.empty()) return month_first;
  if (!month_first.fault.empty()) return day_first;
  return {.fault = fmt::format("could be {} or {}; write it in that form", iso_text(month_first.moment),
                               iso_text(day_first.moment)),
          .needs_order = true};
}

Date parse_day(const std::string& text, DateOrder order) {
  static const std::regex year_first(R"((\d{4})[-/.](\d\d?)[-/.](\d\d?))");
  static const std::regex compact(R"((\d{4})(\d\d)(\d\d))");
  static const std::regex year_last(R"((\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d))");
  static const std::regex day_then_name(R"((\d\d?)(?:st|nd|rd|th)?[-/. ]*([a-z]{3,})[-/,. ]*(\d{4}|\d\d))");
  static const std::regex name_then_day(R"(([a-z]{3,})[-/. ]+(\d\d?)(?:st|nd|rd|th)?[-/, ]+(\d{4}))");
  static const std::regex serial(R"((\d{5})(?:[.,]\d+)?)");
  static const std::regex named_zone(R"(.*(?::\d\d|\d ?[ap]m) (?![ap]m$)[a-z/_]{2,})");

  std::smatch parts;
  const auto number = [&](std::size_t part) { return std::stoi(parts[part]); };
  if (std::regex_match(text, parts, year_first) || std::regex_match(text, parts, compact))
    return date_of(number(1), number(2), number(3));
  if (std::regex_match(text, parts, year_last)) {
    if (order == DateOrder::unknown && parts[4].length() == 2)
      return {.fault = "does not show which part is the year; write it like 2027-03-19", .needs_order = true};
    // Wherever dots are used, the day comes first.
    if (order == DateOrder::unknown && parts[2] == ".") return date_of(number(4), number(3), number(1));
    return in_order(order, full_year(parts[4]), number(1), number(3));
  }
  if (std::regex_match(text, parts, day_then_name)) return with_month_name(parts[3], parts[2], parts[1]);
  if (std::regex_match(text, parts, name_then_day)) return with_month_name(parts[3], parts[1], parts[2]);
  if (std::regex_match(text, parts, serial)) {
    return {.fault = fmt::format(
                "looks like a spreadsheet's number for {}; format the column as dates, and save it again",
                iso_text({.days = number(1) - serial_of_1970}))};
  }
  if (std::regex_match(text, named_zone))
    return {.fault =
                "names its time zone, and such names are ambiguous; write the offset, such as -05:00, or no "
                "zone"};
  return no_date();
}

}  // namespace

std::optional<double> parse_time_of_day(std::string_view text) {
  static const std::regex clock(R"((\d\d?)(?::([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?)? ?([ap]m)?)");
  const std::string plain = boost::to_lower_copy(std::string(text));
  std::smatch parts;
  if (text.size() > longest_date || !std::regex_match(plain, parts, clock)) return std::nullopt;
  int hours = std::stoi(parts[1]);
  if (parts[4].matched ? hours > 12 : hours > 23 || !parts[2].matched) return std::nullopt;
  if (parts[4].matched) hours = hours % 12 + (parts[4] == "pm" ? 12 : 0);
  const std::string digits = parts[3];
  double seconds = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), seconds);
  return hours * seconds_in_hour + (parts[2].matched ? std::stoi(parts[2]) * seconds_in_minute : 0) + seconds;
}

Date parse_date(std::string_view text, DateOrder order) {
  static const std::regex weekday(R"(^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*[., ]+)");
  static const std::regex with_time(
      R"((.*?\d)(?:t|,? +(?:at )?)(\d\d?(?::[\d:.]+(?: ?[ap]m)?| ?[ap]m)) ?(z|utc|gmt|([-+])([01]\d):?([0-5]\d)?)?)");

  if (text.empty() || text.size() > longest_date) return no_date();
  std::string plain = boost::to_lower_copy(std::string(text));
  if (plain[0] >= 'a') plain = std::regex_replace(plain, weekday, "");
  std::smatch parts;
  const bool may_have_time = plain.find(':') != std::string::npos || plain.ends_with('m');
  if (!may_have_time || !std::regex_match(plain, parts, with_time)) return parse_day(plain, order);

  Date date = parse_day(parts[1], order);
  date.moment.seconds = parse_time_of_day(parts[2].str());
  if (!date.moment.seconds) return no_date();
  if (parts[3].matched) {
    const auto number = [&](std::size_t part) { return parts[part].matched ? std::stoi(parts[part]) : 0; };
    date.moment.zone_offset =
        (parts[4] == "-" ? -1 : 1) * (number(5) * seconds_in_hour + number(6) * seconds_in_minute);
  }
  return date;
}

std::string iso_text(const Moment& moment) {
  const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(moment.days))};
  std::string text = fmt::format("{:04}-{:02}-{:02}", static_cast<int>(date.year()),
                                 static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()));
  if (moment.seconds) {
    const int minutes = static_cast<int>(*moment.seconds) / seconds_in_minute;
    const double seconds = *moment.seconds - minutes * seconds_in_minute;
    text += fmt::format("T{:02}:{:02}:", minutes / 60, minutes % 60);
    text += seconds == std::floor(seconds) ? fmt::format("{:02.0f}", seconds)
                                           : fmt::format("{:023.20f}", seconds);
  }
  if (moment.zone_offset) {
    const int minutes = static_cast<int>(std::fabs(*moment.zone_offset)) / seconds_in_minute;
    text += fmt::format("{}{:02}:{:02}", *moment.zone_offset < 0 ? '-' : '+', minutes / 60, minutes % 60);
  }
  return text;
}

}  // namespace furrow
