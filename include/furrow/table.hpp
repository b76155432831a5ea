// Reads a CSV table as people and spreadsheets save it. docs/tables.md lists the forms.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "furrow/options.hpp"

namespace furrow {

enum class DateOrder { unknown, day_first, month_first };

/// What a user has said of how the job's files were saved.
struct TableFormat {
  std::string encoding{};  ///< As iconv names it. Empty: UTF-8.
  char decimal_mark = 0;   ///< '.' or ','. 0: as the file shows it.
  DateOrder date_order = DateOrder::unknown;
  bool has_options = false;  ///< Whether the job has table_options(), so that a refusal can offer them.
};

/// --encoding, --decimal-mark and --date-order, for a job that reads a table or a text file. job.json keeps
/// them, and they are no part of the job's identity.
std::vector<Option> table_options();

/// Reads those options, if the job has them.
TableFormat table_format(Options& options);

/// Any text file as UTF-8, without a byte-order mark. Throws an InputError that names the line.
std::string decode_text(const InputFile& file, const TableFormat& format);

/// A date, and perhaps a time of day.
struct Moment {
  i64 days = 0;                         ///< From 1970-01-01.
  std::optional<double> seconds{};      ///< From midnight.
  std::optional<double> zone_offset{};  ///< Seconds ahead of UTC.
};

/// Options::date with the time of day, and with the format's order of day and month.
Moment moment_of(Options& options, std::string_view name, const TableFormat& format);

struct Column {
  std::string name;  ///< Lower case, with underscores.
  bool required = false;
  bool numeric = false;
  std::vector<std::string> aliases{};
  /// Whether a cell may hold several items, between spaces, `;` or `|`, each perhaps a pair such as 0.5:7.
  /// They then help to show the file's decimal mark and date order. CellPart reads one.
  bool is_list = false;
  /// A required column may be missing, or empty in a row, if the table has one of these.
  std::vector<std::string> excused_by{};
};

/// A column of the file that the job has not asked for, and that the user has not set aside.
struct OtherColumn {
  std::string header;
  std::string selector;  ///< How --column and --ignore-column name it: "IV#2" is the second IV.
  bool is_replaced;      ///< Whether it names a column that --column takes from elsewhere.
  std::size_t place;     ///< Among the row's cells.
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
  /// A whole number, exactly. One from 2^63 to 2^64 - 1 keeps its bits.
  [[nodiscard]] virtual i64 integer(std::string_view column) const = 0;
  /// The number, or nothing where `number` would refuse the cell.
  [[nodiscard]] virtual std::optional<double> try_number(std::string_view column) const = 0;
  [[nodiscard]] virtual bool has_column(std::string_view column) const = 0;
  /// As the file spells it; empty if the file lacks the column.
  [[nodiscard]] virtual std::string_view header(std::string_view column) const = 0;
  [[nodiscard]] virtual Moment moment(std::string_view column) const = 0;
  /// In seconds from midnight.
  [[nodiscard]] virtual double time_of_day(std::string_view column) const = 0;
  /// The cell in lower case, with hyphens between its words.
  [[nodiscard]] virtual std::string keyword(std::string_view column) const = 0;
  /// Reports `why` as a fault of the cell, which the message quotes before it.
  [[noreturn]] virtual void refuse(std::string_view column, std::string_view why) const = 0;
  /// Makes the column's cell read as `part`, or as itself again if that is nothing. Returns the part that was
  /// in force before. CellPart pairs the calls.
  virtual std::optional<std::string_view> read_as(std::string_view column,
                                                  std::optional<std::string_view> part) const = 0;

  /// The same for every row.
  [[nodiscard]] virtual const std::vector<OtherColumn>& other_columns() const = 0;
  [[nodiscard]] virtual std::string_view other_text(const OtherColumn& column) const = 0;
  /// Of the column's positive numbers in all rows, or 0 if it has none. It shows what unit they are in. In a
  /// column of lists, they are the items, or the values of pairs.
  [[nodiscard]] virtual double median(std::string_view column) const = 0;

  [[nodiscard]] bool has(std::string_view column) const { return !text(column).empty(); }
  /// In days from 1970-01-01.
  [[nodiscard]] i64 date(std::string_view column) const { return moment(column).days; }
};

/// While it lives, the column's cell reads as `part`, such as an item of its list. What the arguments refer
/// to must outlive it.
class CellPart {
 public:
  CellPart(const Row& row, std::string_view column, std::string_view part)
      : row_(row), column_(column), before_(row.read_as(column, part)) {}
  ~CellPart() { row_.read_as(column_, before_); }
  CellPart(const CellPart&) = delete;
  CellPart& operator=(const CellPart&) = delete;

 private:
  const Row& row_;
  std::string_view column_;
  std::optional<std::string_view> before_;
};

struct TableLayout {
  std::vector<std::string> ignored;  ///< Headers that are no column's.
  std::vector<std::string> absent;   ///< Optional columns that the table lacks.
};

struct TableRules {
  TableFormat format{};
  std::vector<std::string> ignored{};    ///< Headers to pass over, from --ignore-column.
  std::vector<std::string> constants{};  ///< NAME=VALUE pairs for columns that the file lacks, from --set.
  bool has_column_options = false;       ///< Whether a refusal can offer those two options, and --column.
  u64 most_rows = std::numeric_limits<u64>::max();  ///< A longer table is refused before any row is read.
};

/// Calls `read` for each row. `renames` are NAME=HEADER pairs. Throws an InputError that lists the bad rows.
TableLayout read_table(const InputFile& file, const std::vector<Column>& columns,
                       const std::vector<std::string>& renames, const std::function<void(const Row&)>& read,
                       const TableRules& rules = {});

namespace detail {
struct Sheet;
}

/// A table in parts, which threads can read side by side. The file, the columns and the rules must outlive
/// it.
class TableInParts {
 public:
  /// Throws InputError for what is wrong with the file as a whole, or with its header.
  TableInParts(const InputFile& file, const std::vector<Column>& columns,
               const std::vector<std::string>& renames, const TableRules& rules);
  ~TableInParts();
  TableInParts(const TableInParts&) = delete;
  TableInParts& operator=(const TableInParts&) = delete;

  [[nodiscard]] const TableLayout& layout() const;
  [[nodiscard]] u64 rows() const;
  [[nodiscard]] u64 parts() const;
  /// The number of rows before the part.
  [[nodiscard]] u64 first_row(u64 part) const;

  /// Calls `read` for each row of the part. Throws an InputError at the first bad row, which does not say all
  /// that read_all would.
  void read_part(u64 part, const std::function<void(const Row&)>& read) const;
  /// As read_table does.
  void read_all(const std::function<void(const Row&)>& read) const;

 private:
  std::unique_ptr<const detail::Sheet> sheet_;
};

}  // namespace furrow
