#include "report/results_csv.hpp"

#include <spdlog/fmt/fmt.h>

#include <boost/algorithm/string/join.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <charconv>

#include "furrow/error.hpp"
#include "input/csv.hpp"

namespace furrow {
namespace {

std::string quoted_text(std::string text) {
  if (text.find_first_of("=+-@\t\r") == 0) text.insert(0, 1, '\'');
  // Semicolons and tabs too: some spreadsheets split at them, which would start a cell in the middle of this.
  if (text.find_first_of(",\"\r\n;\t") == std::string::npos) return text;
  return '"' + boost::replace_all_copy(text, "\"", "\"\"") + '"';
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

std::string csv_line(const std::vector<Value>& row) {
  std::string line;
  for (const Value& value : row) {
    if (&value != row.data()) line += ',';
    const bool is_text =
        std::holds_alternative<std::string>(value) || std::holds_alternative<std::vector<std::string>>(value);
    line += is_text ? quoted_text(text_of(value)) : text_of(value);
  }
  return line + '\n';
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
