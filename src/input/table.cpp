#include "furrow/table.hpp"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <boost/locale/encoding_utf.hpp>

#include "furrow/error.hpp"
#include "input/dates.hpp"
#include "input/header.hpp"
#include "input/numbers.hpp"

namespace furrow {
namespace {

constexpr u64 most_faults_shown = 100;

struct RowFault : std::runtime_error {
  using std::runtime_error::runtime_error;
};

std::string_view text_of(const InputFile& file) {
  try {
    boost::locale::conv::utf_to_utf<char>(file.bytes, boost::locale::conv::stop);
  } catch (const boost::locale::conv::conversion_error&) {
    throw InputError(fmt::format("{} is not UTF-8 text; save it as \"CSV UTF-8\"", file.name));
  }
  constexpr std::string_view byte_order_mark = "\ufeff";
  return std::string_view(file.bytes)
      .substr(file.bytes.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
}

class TableRow final : public Row {
 public:
  TableRow(const std::vector<Column>& columns, const Header& header)
      : columns_(columns), header_(header), cursor_(header.cursor) {
    for (std::size_t column = 0; column < columns.size(); ++column) {
      if (header.places[column]) ++known_columns_;
    }
  }

  /// Moves to the next row of data, past comments and repeats of the header.
  bool next() {
    while (cursor_.next()) {
      const std::vector<std::string>& cells = cursor_.cells();
      // An id may start with # too, so a comment must also leave most of the columns empty.
      const bool comment =
          cells[0].starts_with('#') && filled_cells() <= std::max<std::size_t>(1, known_columns_ / 3);
      if (!comment && cells != header_.cursor.cells()) return true;
    }
    return false;
  }

  void check_width() const {
    const std::size_t width = header_.cursor.cells().size();
    if (filled_cells() > width) {
      throw RowFault(fmt::format("line {}: {} cells under {} headers; quote any cell that has a '{}' in it",
                                 line(), filled_cells(), width, cursor_.separator()));
    }
  }

  [[nodiscard]] u64 line() const override { return cursor_.line(); }

  [[nodiscard]] std::string_view text(std::string_view column) const override {
    return cell(index_of(column));
  }

  [[nodiscard]] std::string keyword(std::string_view column) const override {
    return join_words(text(column), '-');
  }

  [[nodiscard]] double number(std::string_view column) const override {
    if (!has(column)) refuse(column, "needs a number");
    const CellNumber number(text(column));
    const std::optional<double> with_point = number.read('.');
    const std::optional<double> with_comma = number.read(',');
    if (!with_point && !with_comma) refuse(column, "is not a number");
    if (!with_point || !with_comma || *with_point == *with_comma)
      return with_point ? *with_point : *with_comma;

    if (!decimal_mark_) decimal_mark_ = find_decimal_mark();
    // Where no cell settles it, a point between commas or tabs is a decimal point.
    const bool usual = *decimal_mark_ == no_mark && cursor_.separator() != ';' &&
                       text(column).find('.') != std::string_view::npos;
    if (*decimal_mark_ == '.' || usual) return *with_point;
    if (*decimal_mark_ == ',') return *with_comma;
    refuse(column, fmt::format("could be {} or {}; drop the thousands separator or add a decimal place",
                               *with_point, *with_comma));
  }

  [[nodiscard]] bool has_column(std::string_view column) const override {
    return header_.places[index_of(column)].has_value();
  }

  [[nodiscard]] i64 date(std::string_view column) const override {
    const Date date = parse_date(text(column));
    if (!date.fault.empty()) refuse(column, date.fault);
    return date.days;
  }

  [[noreturn]] void refuse(std::string_view column, std::string_view why) const override {
    if (!has_column(column))
      throw RowFault(fmt::format("line {}: missing column {}, which this row needs", line(), column));
    const std::string quoted = has(column) ? fmt::format("\"{:.60}\"", text(column)) : "the empty cell";
    const std::string& title = header_.cursor.cells()[*header_.places[index_of(column)]];
    throw RowFault(fmt::format("line {}, {:.60}: {} {}", line(), title, quoted, why));
  }

 private:
  static constexpr char no_mark = 0;
  static constexpr char both_marks = 1;

  [[nodiscard]] std::size_t index_of(std::string_view column) const {
    for (std::size_t index = 0; index < columns_.size(); ++index) {
      if (columns_[index].name == column) return index;
    }
    throw std::logic_error(fmt::format("the column {} is not declared", column));
  }

  [[nodiscard]] std::string_view cell(std::size_t column) const {
    const std::optional<std::size_t> place = header_.places[column];
    return place && *place < cursor_.cells().size() ? std::string_view(cursor_.cells()[*place])
                                                    : std::string_view();
  }

  /// Up to the last one that is not empty.
  [[nodiscard]] std::size_t filled_cells() const {
    const std::vector<std::string>& cells = cursor_.cells();
    return static_cast<std::size_t>(
        cells.rend() -
        std::find_if(cells.rbegin(), cells.rend(), [](const auto& cell) { return !cell.empty(); }));
  }

  /// The mark that the table's unambiguous numbers use.
  [[nodiscard]] char find_decimal_mark() const {
    bool point = false;
    bool comma = false;
    for (TableRow row(columns_, header_); row.next();) {
      for (std::size_t column = 0; column < columns_.size(); ++column) {
        const std::string_view text = row.cell(column);
        const bool has_comma = text.find(',') != std::string_view::npos;
        if (!columns_[column].numeric || text.empty() ||
            (point && !has_comma && text.find('.') == text.rfind('.')))
          continue;
        const CellNumber number(text);
        point = point || (number.read('.') && !number.read(','));
        comma = comma || (number.read(',') && !number.read('.'));
      }
    }
    if (point == comma) return point ? both_marks : no_mark;
    return point ? '.' : ',';
  }

  const std::vector<Column>& columns_;
  const Header& header_;
  CsvCursor cursor_;
  std::size_t known_columns_ = 0;
  mutable std::optional<char> decimal_mark_;
};

}  // namespace

TableLayout read_table(const InputFile& file, const std::vector<Column>& columns,
                       const std::vector<std::string>& renames, const std::function<void(const Row&)>& read) {
  const Header header = find_header(file.name, text_of(file), columns, renames);
  std::string message;
  u64 rows = 0;
  u64 faults = 0;
  for (TableRow row(columns, header); row.next(); ++rows) {
    try {
      row.check_width();
      read(row);
    } catch (const RowFault& fault) {
      if (++faults <= most_faults_shown)
        message += fmt::format("{}{} {}", faults > 1 ? "\n" : "", file.name, fault.what());
    }
  }
  if (faults > most_faults_shown)
    message += fmt::format("\nand {} more bad rows", faults - most_faults_shown);
  if (faults > 0) throw InputError(message);
  if (rows == 0) throw InputError(fmt::format("{} has a header but no rows", file.name));
  return header.layout;
}

}  // namespace furrow
