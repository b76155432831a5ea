#include "input/header.hpp"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <boost/algorithm/string/join.hpp>
#include <map>
#include <utility>

#include "furrow/error.hpp"

namespace furrow {
namespace {

/// The most rows of titles and notes above a header.
constexpr int most_title_rows = 50;

/// A header's letters, without the spacing that varies: "Barrier Type", "BarrierType" and "barrier_type"
/// agree.
std::string key_of(std::string_view header) {
  std::string key = join_words(header, '_');
  std::erase(key, '_');
  return key;
}

using ColumnByKey = std::map<std::string, std::size_t>;

ColumnByKey accepted_headers(const std::vector<Column>& columns, const std::vector<std::string>& renames) {
  ColumnByKey accepted;
  std::vector<std::string> names;
  for (std::size_t column = 0; column < columns.size(); ++column) {
    names.push_back(columns[column].name);
    accepted[key_of(columns[column].name)] = column;
    for (const std::string& alias : columns[column].aliases) accepted[key_of(alias)] = column;
  }
  const ColumnByKey standard = accepted;
  for (const std::string& rename : renames) {
    const std::size_t equals = rename.find('=');
    const auto column = standard.find(key_of(rename.substr(0, equals)));
    if (equals == std::string::npos || equals + 1 == rename.size() || column == standard.end()) {
      throw InputError(fmt::format("--column: \"{}\" is not NAME=HEADER with NAME one of: {}", rename,
                                   boost::join(names, ", ")));
    }
    std::erase_if(accepted, [&](const auto& entry) { return entry.second == column->second; });
    accepted[key_of(rename.substr(equals + 1))] = column->second;
  }
  return accepted;
}

/// The first row, under any separator, that names the most columns.
std::optional<CsvCursor> likeliest_header(std::string_view text, const ColumnByKey& accepted) {
  std::optional<CsvCursor> best;
  std::ptrdiff_t best_score = -1;
  for (const char separator : {',', ';', '\t', '|', ' '}) {
    CsvCursor cursor(text, separator);
    for (int row = 0; row <= most_title_rows && cursor.next(); ++row) {
      const auto score =
          std::count_if(cursor.cells().begin(), cursor.cells().end(),
                        [&](const std::string& cell) { return accepted.contains(key_of(cell)); });
      if (score > best_score) {
        best = cursor;
        best_score = score;
      }
    }
  }
  return best;
}

}  // namespace

std::string join_words(std::string_view text, char joiner) {
  std::string joined;
  bool gap = false;
  for (const char c : text) {
    if (c == ' ' || c == '_' || c == '-' || c == '\n' || c == '\r') {
      gap = !joined.empty();
      continue;
    }
    if (std::exchange(gap, false)) joined += joiner;
    joined += c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  }
  return joined;
}

Header find_header(std::string_view file_name, std::string_view text, const std::vector<Column>& columns,
                   const std::vector<std::string>& renames) {
  const ColumnByKey accepted = accepted_headers(columns, renames);
  const std::optional<CsvCursor> cursor = likeliest_header(text, accepted);
  if (!cursor) throw InputError(fmt::format("{} is empty", file_name));
  const std::string where = fmt::format("{} line {}", file_name, cursor->line());

  Header header{*cursor, std::vector<std::optional<std::size_t>>(columns.size()), {}};
  const std::vector<std::string>& cells = cursor->cells();
  for (std::size_t cell = 0; cell < cells.size(); ++cell) {
    const auto column = accepted.find(key_of(cells[cell]));
    if (column == accepted.end()) {
      if (!cells[cell].empty()) header.layout.ignored.push_back(cells[cell]);
    } else if (const auto earlier = std::exchange(header.places[column->second], cell)) {
      throw InputError(fmt::format(R"({}: both "{}" and "{}" are the column {}; rename one)", where,
                                   cells[*earlier], cells[cell], columns[column->second].name));
    }
  }

  for (const std::string& rename : renames) {
    const std::string wanted = rename.substr(rename.find('=') + 1);
    if (std::none_of(cells.begin(), cells.end(),
                     [&](const auto& cell) { return key_of(cell) == key_of(wanted); })) {
      throw InputError(fmt::format("{}: no header is \"{}\", as --column {} says", where, wanted, rename));
    }
  }
  std::vector<std::string> missing;
  for (std::size_t column = 0; column < columns.size(); ++column) {
    if (header.places[column]) continue;
    (columns[column].required ? missing : header.layout.absent).push_back(columns[column].name);
  }
  if (!missing.empty()) {
    throw InputError(fmt::format("{}: missing column {}; the header has: {:.300}", where,
                                 boost::join(missing, ", "), boost::join(cells, ", ")));
  }
  return header;
}

}  // namespace furrow
