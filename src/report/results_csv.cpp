#include "report/results_csv.hpp"

#include <spdlog/fmt/compile.h>
#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/join.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <charconv>

#include "furrow/error.hpp"
#include "input/csv.hpp"

namespace furrow {
namespace {

void append_quoted(std::string& line, std::string_view text) {
  // Semicolons and tabs too: some spreadsheets split at them, which would start a cell in the middle of this.
  const bool needs_quotes = std::ranges::any_of(
      text, [](char c) { return c == ',' || c == '"' || c == '\r' || c == '\n' || c == ';' || c == '\t'; });
  if (needs_quotes) line += '"';
  if (text.substr(0, 1).find_first_of("=+-@\t\r") == 0) line += '\'';
  if (needs_quotes) {
    line += boost::replace_all_copy(std::string(text), "\"", "\"\"") + '"';
  } else {
    line += text;
  }
}

}  // namespace

std::string text_of(const Value& value, int digits) {
  return std::visit(
      [&]<class T>(const T& held) -> std::string {
        if constexpr (std::is_same_v<T, std::monostate>) {
          return {};
        } else if constexpr (std::is_same_v<T, std::vector<std::string>>) {
          return boost::join(held, ", ");
        } else if constexpr (std::is_same_v<T, double>) {
          return digits == 0 ? fmt::format("{}", held + 0.0) : fmt::format("{:.{}g}", held + 0.0, digits);
        } else {
          return fmt::format("{}", held);
        }
      },
      value);
}

void append_csv_line(std::string& text, const std::vector<Value>& row) {
  for (const Value& value : row) {
    if (&value != row.data()) text += ',';
    if (const auto* number = std::get_if<double>(&value)) {
      std::array<char, 32> digits{};
      text.append(digits.data(), fmt::format_to(digits.data(), FMT_COMPILE("{}"), *number + 0.0));
    } else if (const auto* words = std::get_if<std::string>(&value)) {
      append_quoted(text, *words);
    } else if (std::holds_alternative<std::vector<std::string>>(value)) {
      append_quoted(text, text_of(value));
    } else {
      text += text_of(value);
    }
  }
  text += '\n';
}

void read_results(std::string_view text, const std::function<void(const std::vector<Value>&)>& take) {
  try {
    for (CsvCursor cursor(text, ','); cursor.next();) {
      std::vector<Value> row;
      for (const auto& cell : cursor.cells()) {
        double number = 0;
        const bool is_fraction =
            cell.find('.') != std::string::npos &&
            std::from_chars(cell.data(), cell.data() + cell.size(), number).ptr == cell.data() + cell.size();
        row.push_back(is_fraction ? Value(number) : Value(std::string(cell)));
      }
      take(row);
    }
  } catch (const InputError&) {
    // The user has edited the file into something else. It is theirs, and the rows so far are all there is to
    // show.
  }
}

}  // namespace furrow
