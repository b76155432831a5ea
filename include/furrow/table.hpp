// Reads a CSV table as people and spreadsheets save it. docs/formats.md lists the forms.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "furrow/options.hpp"

namespace furrow {

struct Column {
  std::string name;  ///< Lower case, with underscores.
  bool required = false;
  bool numeric = false;
  std::vector<std::string> aliases{};
};

/// One row of a table. Whatever it throws ends that row alone, so that all bad rows are reported at once.
class Row {
 public:
  virtual ~Row() = default;

  [[nodiscard]] virtual u64 line() const = 0;
  /// Without surrounding spaces; empty if the cell is, or if the table lacks the column.
  [[nodiscard]] virtual std::string_view text(std::string_view column) const = 0;
  /// A finite number. 20% is 0.2.
  [[nodiscard]] virtual double number(std::string_view column) const = 0;
  [[nodiscard]] virtual bool has_column(std::string_view column) const = 0;
  /// In days from 1970-01-01.
  [[nodiscard]] virtual i64 date(std::string_view column) const = 0;
  /// The cell in lower case, with hyphens between its words.
  [[nodiscard]] virtual std::string keyword(std::string_view column) const = 0;
  /// Reports `why` as a fault of the cell, which the message quotes before it.
  [[noreturn]] virtual void refuse(std::string_view column, std::string_view why) const = 0;

  [[nodiscard]] bool has(std::string_view column) const { return !text(column).empty(); }
};

struct TableLayout {
  std::vector<std::string> ignored;  ///< Headers that are no column's.
  std::vector<std::string> absent;   ///< Optional columns that the table lacks.
};

/// Calls `read` for each row. `renames` are NAME=HEADER pairs. Throws an InputError that lists the bad rows.
TableLayout read_table(const InputFile& file, const std::vector<Column>& columns,
                       const std::vector<std::string>& renames, const std::function<void(const Row&)>& read);

}  // namespace furrow
