// Splits CSV text into rows of cells.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "furrow/portable.hpp"

namespace furrow {

class CsvCursor {
 public:
  /// It gives the rows that start within the first `reach` bytes.
  CsvCursor(std::string_view text, char separator, u64 first_line = 1,
            std::size_t reach = std::string_view::npos)
      : rest_(text),
        beyond_reach_(text.size() - lesser(reach, text.size())),
        separator_(separator),
        next_line_(first_line) {}

  /// Moves to the next row that has a cell with something in it. False at the end.
  bool next();

  /// Takes the row's first character away, and its first cell if that leaves nothing.
  void drop_mark();

  /// Unquoted and trimmed.
  [[nodiscard]] const std::vector<std::string_view>& cells() const { return cells_; }
  /// Empty past the row's end.
  [[nodiscard]] std::string_view cell(std::size_t place) const {
    return place < cells_.size() ? cells_[place] : std::string_view();
  }
  /// The number of cells, up to the last one that is not empty.
  [[nodiscard]] std::size_t filled_width() const;
  /// Where the row starts, from 1.
  [[nodiscard]] u64 line() const { return line_; }
  /// False if the text stops without one.
  [[nodiscard]] bool has_line_end() const { return has_line_end_; }
  [[nodiscard]] char separator() const { return separator_; }
  /// The text after the row, and the line at which that starts.
  [[nodiscard]] std::string_view rest() const { return rest_; }
  [[nodiscard]] u64 next_line() const { return next_line_; }

 private:
  void read_row();
  std::optional<std::string_view> take_quoted_cell();
  std::string_view take_plain_cell();
  [[nodiscard]] bool ends_cell(char c) const { return c == separator_ || c == '\n' || c == '\r'; }

  std::string_view rest_;
  std::size_t beyond_reach_;
  char separator_;
  std::vector<std::string_view> cells_;
  /// The cells that had doubled quotes. Shared, so that a copy of the cursor has them too.
  std::vector<std::shared_ptr<const std::string>> unescaped_;
  u64 line_ = 0;
  u64 next_line_;
  bool has_line_end_ = true;
};

/// Without the spaces, tabs and no-break spaces around it.
std::string_view trimmed(std::string_view text);

}  // namespace furrow
