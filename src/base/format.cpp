#include "base/format.hpp"

#include <spdlog/fmt/chrono.h>
#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <boost/algorithm/string/join.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <cmath>

#include "furrow/report.hpp"

namespace furrow {
namespace {

std::size_t characters_in(const std::string& text) {
  return static_cast<std::size_t>(
      std::count_if(text.begin(), text.end(), [](char c) { return (c & 0xc0) != 0x80; }));
}

}  // namespace

std::string format_table(const TextRows& rows) {
  std::vector<std::size_t> widths;
  for (const std::vector<std::string>& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t column = 0; column < row.size(); ++column)
      widths[column] = std::max(widths[column], characters_in(row[column]));
  }
  std::string text;
  for (const std::vector<std::string>& row : rows) {
    std::string line;
    for (std::size_t column = 0; column < row.size(); ++column) {
      line += printable(row[column]) + std::string(widths[column] - characters_in(row[column]) + 2, ' ');
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

std::string listed(std::vector<std::string> names) {
  constexpr std::size_t most_named = 100;
  const std::string more =
      names.size() > most_named ? fmt::format(" and {} more", names.size() - most_named) : "";
  names.resize(std::min(names.size(), most_named));
  return boost::join(names, ", ") + more;
}

std::string format_duration(double seconds) {
  constexpr double seconds_in_year = 365.25 * 86400;
  if (seconds < 1) return fmt::format("{:.2g} s", seconds);
  if (seconds < 59.5) return fmt::format("{:.3g} s", seconds);
  if (seconds >= seconds_in_year) return fmt::format("{:.3g} years", seconds / seconds_in_year);
  const long whole = std::lround(seconds);
  if (whole < 3600) return fmt::format("{}m {:02}s", whole / 60, whole % 60);
  if (whole < 86400) return fmt::format("{}h {:02}m", whole / 3600, whole / 60 % 60);
  return fmt::format("{}d {:02}h", whole / 86400, whole / 3600 % 24);
}

std::string format_rate(double rate, std::string_view item_name) {
  std::string number = fmt::format("{:.3g}", rate);
  boost::replace_first(number, "e+0", "e");
  boost::replace_first(number, "e+", "e");
  return fmt::format("{} {}/s", number, item_name);
}

std::string format_percent(double share) { return fmt::format("{:.1f}%", std::floor(share * 1000) / 10); }

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string printable(std::string_view text, std::string_view allowed) {
  std::string shown(text);
  const auto is_control = [&](char c) {
    return std::iscntrl(static_cast<unsigned char>(c)) != 0 && allowed.find(c) == std::string_view::npos;
  };
  std::replace_if(shown.begin(), shown.end(), is_control, ' ');
  return shown;
}

std::string shell_word(std::string_view text) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("_-./=:,+@").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!text.empty() && std::all_of(text.begin(), text.end(), is_plain)) return std::string(text);
  return "'" + boost::replace_all_copy(std::string(text), "'", R"('\'')") + "'";
}

std::string timestamp() { return fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(std::time(nullptr))); }

}  // namespace furrow
