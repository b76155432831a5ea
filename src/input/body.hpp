// The rows under a table's header, and what only all of them together show.
#pragma once

#include "input/header.hpp"

namespace furrow {

/// Each question costs one pass over the rows, when it is first asked.
class Body {
 public:
  static constexpr char no_mark = 0;
  static constexpr char both_marks = 1;

  Body(const std::vector<Column>& columns, const Header& header);

  /// Moves a copy of the header's cursor to the next row of data, past comments and repeats of the header.
  bool next(CsvCursor& row) const;

  [[nodiscard]] bool has_more_rows_than(u64 limit) const;
  /// The mark of the unambiguous numbers in the numeric columns.
  char decimal_mark();
  /// The same, in the columns that the job has not asked for.
  char decimal_mark_elsewhere();
  /// That of the unambiguous dates at `place`, or if it has none, of those in any column.
  DateOrder date_order(std::size_t place);

  /// Why the row's cells may not be under their headers. Empty if they are.
  std::string misfit(const CsvCursor& row);

 private:
  [[nodiscard]] char find_decimal_mark(const std::vector<std::size_t>& places) const;
  [[nodiscard]] std::optional<DateOrder> find_date_order(std::size_t first, std::size_t end) const;
  std::size_t habitual_width();

  const Header& header_;
  std::vector<std::size_t> numeric_places_;
  std::size_t widest_comment_;
  std::optional<char> decimal_mark_;
  std::optional<char> decimal_mark_elsewhere_;
  std::vector<std::optional<DateOrder>> date_orders_;
  std::optional<std::size_t> habitual_width_;
};

}  // namespace furrow
