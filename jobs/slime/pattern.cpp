#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/join.hpp>
#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>

#include "furrow/error.hpp"
#include "slime/cells.hpp"

namespace furrow::jobs::slime {
namespace {

using Rows = std::vector<std::string>;

constexpr std::size_t longest_text = 1 << 16;
constexpr std::string_view legend = "S or # is slime, . is not, and _ or ? is either";

bool is_title(const std::string& line) {
  return std::count_if(line.begin(), line.end(),
                       [](unsigned char c) { return std::isalpha(c) != 0 && std::tolower(c) != 's'; }) >= 3;
}

/// Whether every second character of every row stands between two cells, as in "S . S" or "S,.,S".
bool is_spaced(const Rows& rows) {
  return std::all_of(rows.begin(), rows.end(), [](const std::string& row) {
    for (std::size_t at = 1; at < row.size(); at += 2) {
      if (!boost::is_any_of(" ,;\t")(row[at])) return false;
    }
    return true;
  });
}

Rows split_rows(const std::string& text, bool may_have_title) {
  Rows rows;
  boost::split(rows, text, boost::is_any_of("/\r\n"));
  for (std::string& row : rows) boost::trim(row);
  std::erase_if(rows,
                [](const std::string& row) { return row.find_first_not_of(",;") == std::string::npos; });
  if (may_have_title) rows.erase(rows.begin(), std::find_if_not(rows.begin(), rows.end(), is_title));
  if (!is_spaced(rows)) return rows;
  for (std::string& row : rows) {
    for (std::size_t at = 1; at < row.size(); ++at) row.erase(at, 1);
  }
  return rows;
}

/// The rows, written with S, . and _ alone.
Rows parse(const std::string& source, const std::string& text, bool may_have_title) {
  const auto fault = [&](const std::string& why) { return InputError(fmt::format("{}: {}", source, why)); };
  const std::string too_large = fmt::format(
      "the pattern is larger than {0} x {0}; give far-flung chunks with --observations", largest_side);
  if (text.size() > longest_text) throw fault(too_large);
  Rows rows = split_rows(text, may_have_title);
  for (std::size_t number = 1; number <= rows.size(); ++number) {
    std::string& row = rows[number - 1];
    if (const std::size_t at = row.find_first_not_of("Ss#._?"); at != std::string::npos) {
      throw fault(fmt::format("row {}, column {} is no cell; {}", number, at + 1, legend));
    }
    if (row.size() != rows[0].size()) {
      throw fault(fmt::format("the pattern is ragged: row {} has {} cells and row 1 has {}; fill it with _",
                              number, row.size(), rows[0].size()));
    }
    std::replace_if(row.begin(), row.end(), boost::is_any_of("s#"), 'S');
    std::replace(row.begin(), row.end(), '?', '_');
  }
  if (boost::join(rows, "").find_first_not_of('_') == std::string::npos) {
    throw fault(fmt::format("the pattern has no fixed cell, so every seed shows it; {}", legend));
  }
  if (std::ssize(rows) > largest_side || std::ssize(rows[0]) > largest_side) throw fault(too_large);
  return rows;
}

Rows rows_of(Options& options, const TableFormat& format) {
  if (options.has("pattern")) return parse("--pattern", options.text("pattern"), false);
  if (options.has("pattern-file"))
    return parse(options.file("pattern-file").name, decode_text(options.file("pattern-file"), format), true);
  const auto side = static_cast<std::size_t>(options.integer("n", 1, largest_side));
  return {side, std::string(side, 'S')};
}

}  // namespace

Cells read_pattern(Options& options, const TableFormat& format) {
  const Rows rows = rows_of(options, format);
  options.set("pattern", boost::join(rows, "/"));
  Cells pattern{.cells = {}, .width = std::ssize(rows[0]), .height = std::ssize(rows)};
  for (std::size_t dz = 0; dz < rows.size(); ++dz) {
    for (std::size_t dx = 0; dx < rows[dz].size(); ++dx) {
      if (rows[dz][dx] != '_') pattern.add({static_cast<i32>(dx), static_cast<i32>(dz)}, rows[dz][dx] == 'S');
    }
  }
  return pattern;
}

}  // namespace furrow::jobs::slime
