// Splits CSV text into rows of cells.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "furrow/portable.hpp"

namespace furrow {

class CsvCursor {
 public:
  CsvCursor(std::string_view text, char separator) : rest_(text), separator_(separator) {}

  /// Moves to the next row that has a cell with something in it. False at the end.
  bool next();

  /// Unquoted and trimmed.
  [[nodiscard]] const std::vector<std::string>& cells() const { return cells_; }
  /// Where the row starts, from 1.
  [[nodiscard]] u64 line() const { return line_; }
  [[nodiscard]] char separator() const { return separator_; }

 private:
  void read_row();

  std::string_view rest_;
  char separator_;
  std::vector<std::string> cells_;
  u64 line_ = 0;
  u64 next_line_ = 1;
};

}  // namespace furrow
