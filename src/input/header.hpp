// Finds a table's separator and its header row, and matches the headers to columns.
#pragma once

#include <optional>

#include "furrow/table.hpp"
#include "input/csv.hpp"

namespace furrow {

struct Header {
  CsvCursor cursor;                                ///< At the header's row.
  std::vector<std::optional<std::size_t>> places;  ///< For each column, its cell in a row.
  TableLayout layout;
};

/// Throws InputError if a required column is missing or a column appears twice.
Header find_header(std::string_view file_name, std::string_view text, const std::vector<Column>& columns,
                   const std::vector<std::string>& renames);

/// The words of `text` in lower case, joined by `joiner`: "Barrier Type" gives barrier_type.
std::string join_words(std::string_view text, char joiner);

}  // namespace furrow
