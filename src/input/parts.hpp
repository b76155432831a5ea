// Cuts a table's rows into parts that can be read side by side.
#pragma once

#include <functional>

#include "input/csv.hpp"

namespace furrow {

struct TablePart {
  CsvCursor cursor;  ///< Before its first row. It ends after its last.
  u64 first_row;     ///< From 0.
};

struct Parts {
  std::vector<TablePart> parts;
  u64 rows = 0;
};

/// Of the rows after the cursor's. `next` moves a cursor to the next row that counts. It stops early once
/// there are more than `most_rows`.
Parts cut_into_parts(const CsvCursor& start, const std::function<bool(CsvCursor&)>& next, u64 most_rows);

}  // namespace furrow
