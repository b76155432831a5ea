// Finds a table's separator and its header row, and matches the headers to columns.
#pragma once

#include <optional>
#include <set>

#include "furrow/table.hpp"
#include "input/csv.hpp"

namespace furrow {

/// Where a column's cells come from: the file, --set, or neither.
struct Source {
  std::optional<std::size_t> place{};
  std::optional<std::string> constant{};

  [[nodiscard]] bool is_given() const { return place || constant; }
};

struct Header {
  CsvCursor cursor;               ///< At the header's row.
  std::set<std::string> known;    ///< Every header that would name a column, as a key.
  std::vector<Source> sources{};  ///< One for each column.
  std::vector<OtherColumn> others{};
  TableLayout layout{};

  /// Whether `row` names most of what this header names, and has no numbers.
  [[nodiscard]] bool resembles(const CsvCursor& row) const;
};

/// Throws InputError if a required column is missing, a column appears twice, or rows of data would be taken
/// for titles.
Header find_header(std::string_view file_name, std::string_view text, const std::vector<Column>& columns,
                   const std::vector<std::string>& renames, const TableRules& rules);

/// The words of `text` in lower case, joined by `joiner`: "Barrier Type" gives barrier_type.
std::string join_words(std::string_view text, char joiner);

}  // namespace furrow
