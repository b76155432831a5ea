#include "furrow/table.hpp"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <utility>

#include "furrow/error.hpp"
#include "input/body.hpp"
#include "input/dates.hpp"
#include "input/lists.hpp"
#include "input/numbers.hpp"
#include "input/text.hpp"

namespace furrow {
namespace {

constexpr u64 most_faults_shown = 100;

struct RowFault : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Finds a column by its name, which a job does dozens of times for each row.
class ColumnIndex {
 public:
  explicit ColumnIndex(const std::vector<Column>& columns) {
    for (std::size_t index = 0; index < columns.size(); ++index)
      buckets_[bucket_of(columns[index].name)].emplace_back(columns[index].name, index);
  }

  std::size_t operator[](std::string_view name) const {
    for (const auto& [known, index] : buckets_[bucket_of(name)]) {
      if (known == name) return index;
    }
    throw std::logic_error(fmt::format("the column {} is not declared", name));
  }

 private:
  static std::size_t bucket_of(std::string_view name) {
    return name.empty() ? 0
                        : static_cast<unsigned char>(name.front() * 31 + name.back() * 7 + std::ssize(name));
  }

  std::array<std::vector<std::pair<std::string_view, std::size_t>>, 256> buckets_;
};

/// By column and text. A long book has few dates, and they parse slowly.
using Moments = std::map<std::pair<std::size_t, std::string>, Moment>;

}  // namespace

/// What all of a table's rows share, on any thread.
struct detail::Sheet {
  Sheet(const InputFile& file, const std::vector<Column>& columns, const std::vector<std::string>& renames,
        const TableRules& rules)
      : file_name(file.name),
        columns(columns),
        rules(rules),
        header(find_header(file.name, text_of(file, rules.format, converted), columns, renames, rules)),
        body(columns, header, rules.most_rows),
        index(columns),
        medians(columns.size()) {}

  std::string_view file_name;
  const std::vector<Column>& columns;
  const TableRules& rules;
  std::string converted;
  Header header;
  Body body;
  ColumnIndex index;
  std::vector<Lazy<double>> medians;
  mutable std::mutex moments_mutex;
  mutable Moments moments;
};

namespace {

class TableRow final : public Row {
 public:
  /// Before the row that follows the cursor's.
  TableRow(const detail::Sheet& sheet, CsvCursor cursor)
      : sheet_(sheet),
        index_(sheet.index),
        header_(sheet.header),
        rules_(sheet.rules),
        body_(sheet.body),
        cursor_(std::move(cursor)) {}

  bool next() { return body_.next(cursor_); }
  [[nodiscard]] const CsvCursor& cursor() const { return cursor_; }

  void give_to(const std::function<void(const Row&)>& read) const {
    if (const std::string why = body_.misfit(cursor_); !why.empty())
      throw RowFault(fmt::format("line {}: {}", line(), why));
    read(*this);
  }

  [[nodiscard]] u64 line() const override { return cursor_.line(); }

  [[nodiscard]] std::string_view text(std::string_view column) const override {
    const std::size_t index = index_[column];
    if (!parts_.empty() && parts_[index]) return *parts_[index];
    const Source& source = header_.sources[index];
    if (source.place) return cursor_.cell(*source.place);
    return source.constant ? *source.constant : std::string_view();
  }

  [[nodiscard]] std::string keyword(std::string_view column) const override {
    return join_words(text(column), '-');
  }

  [[nodiscard]] std::optional<double> try_number(std::string_view column) const override {
    const std::string_view cell = text(column);
    if (rules_.format.decimal_mark != ',') {
      const std::optional<SimpleNumber> simple = parse_simple_number(cell);
      if (simple && (!simple->may_be_thousands || mark_where_either_reads(column) == '.'))
        return simple->value;
    }
    const CellNumber number(cell);
    const char mark = mark_of(column, number);
    return mark == Body::no_mark ? std::nullopt : number.read(mark);
  }

  [[nodiscard]] double number(std::string_view column) const override {
    if (const std::optional<double> value = try_number(column)) return *value;
    if (!has(column)) refuse(column, "needs a number");
    if (const std::string word = keyword(column); word.starts_with("#n/a") || word == "n/a")
      refuse(column,
             "is not a number but a missing value, which this row needs; write the number, or 0 for none");
    const CellNumber number(text(column));
    const std::optional<double> with_point = number.read('.');
    const std::optional<double> with_comma = number.read(',');
    if (!with_point && !with_comma) refuse(column, "is not a number");
    if (!with_point || !with_comma)
      refuse(column, fmt::format("is not a number with --decimal-mark {}", with_point ? "comma" : "point"));
    const bool can_offer = rules_.format.has_options && source_of(column).place;
    refuse(column, fmt::format("could be {} or {}; {}drop the thousands separator or add a decimal place",
                               *with_point, *with_comma,
                               can_offer ? "give --decimal-mark point or --decimal-mark comma, or " : ""));
  }

  [[nodiscard]] i64 integer(std::string_view column) const override {
    const std::string_view cell = text(column);
    const bool is_hexadecimal = cell.starts_with("0x") || cell.starts_with("0X");
    if (!is_hexadecimal && std::fabs(number(column)) >= 0x1p53 &&
        cell.find_first_of(".,") != std::string_view::npos &&
        cell.find_first_of("eE") != std::string_view::npos)
      refuse(column, "looks rounded by a spreadsheet; write all its digits, in a column formatted as text");
    const CellNumber digits(cell);
    const std::optional<WholeNumber> whole =
        is_hexadecimal ? parse_whole(cell) : digits.read_whole(mark_of(column, digits));
    if (!whole || (whole->negative && whole->size > u64{1} << 63))
      refuse(column, "is not a 64-bit whole number");
    return static_cast<i64>(whole->negative ? -whole->size : whole->size);
  }

  [[nodiscard]] bool has_column(std::string_view column) const override {
    return source_of(column).is_given();
  }

  [[nodiscard]] std::string_view header(std::string_view column) const override {
    const std::optional<std::size_t> place = source_of(column).place;
    return place ? header_.cursor.cell(*place) : std::string_view();
  }

  [[nodiscard]] Moment moment(std::string_view column) const override {
    std::pair key(index_[column], std::string(text(column)));
    if (const auto known = moments_.find(key); known != moments_.end()) return known->second;
    std::unique_lock lock(sheet_.moments_mutex);
    if (const auto known = sheet_.moments.find(key); known != sheet_.moments.end())
      return moments_[std::move(key)] = known->second;
    lock.unlock();
    Date date = parse_date(key.second, rules_.format.date_order);
    if (const std::optional<std::size_t> place = source_of(column).place; date.needs_order && place) {
      if (Date ordered = parse_date(key.second, body_.date_order(*place)); ordered.fault.empty())
        date = ordered;
    }
    if (!date.fault.empty()) {
      const bool can_offer = date.needs_order && rules_.format.has_options;
      refuse(column, date.fault + (can_offer ? ", or give --date-order dmy or --date-order mdy" : ""));
    }
    lock.lock();
    sheet_.moments[key] = date.moment;
    return moments_[std::move(key)] = date.moment;
  }

  [[nodiscard]] double time_of_day(std::string_view column) const override {
    const std::optional<double> seconds = parse_time_of_day(text(column));
    if (!seconds) refuse(column, "is not a time of day; write it like 16:00");
    return *seconds;
  }

  [[noreturn]] void refuse(std::string_view column, std::string_view why) const override {
    if (source_of(column).constant)
      throw InputError(
          fmt::format("--set {}: \"{:.60}\" {} (at line {})", column, text(column), why, line()));
    if (!has_column(column)) {
      throw RowFault(fmt::format("line {}: missing column {}, which this row needs{}", line(), column,
                                 rules_.has_column_options
                                     ? fmt::format("; give --column {0}=HEADER, or --set {0}=VALUE", column)
                                     : ""));
    }
    std::string quoted = fmt::format("\"{:.60}\"", text(column));
    if (!has(column)) {
      const std::string_view cell = cursor_.cell(source_of(column).place.value());
      quoted = cell.empty() ? "the empty cell" : fmt::format("an empty part of \"{:.60}\"", cell);
    }
    throw RowFault(fmt::format("line {}, {:.60}: {} {}", line(), header(column), quoted, why));
  }

  std::optional<std::string_view> read_as(std::string_view column,
                                          std::optional<std::string_view> part) const override {
    parts_.resize(sheet_.columns.size());
    return std::exchange(parts_[index_[column]], part ? std::optional(trimmed(*part)) : std::nullopt);
  }

  [[nodiscard]] const std::vector<OtherColumn>& other_columns() const override { return header_.others; }

  [[nodiscard]] std::string_view other_text(const OtherColumn& column) const override {
    return cursor_.cell(column.place);
  }

  [[nodiscard]] double median(std::string_view column) const override {
    return sheet_.medians[index_[column]].get([&] { return find_median(column); });
  }

 private:
  [[nodiscard]] double find_median(std::string_view column) const {
    const bool is_list = sheet_.columns[index_[column]].is_list;
    const auto positives_in = [&](const CsvCursor& part) {
      std::vector<double> numbers;
      TableRow row(sheet_, part);
      const auto add = [&] {
        if (const double number = row.try_number(column).value_or(0); number > 0) numbers.push_back(number);
      };
      while (row.next()) {
        if (!is_list || !may_have_parts(row.text(column))) {
          add();
          continue;
        }
        for_each_item(row.text(column), [&](const ListItem& item) {
          const CellPart value(row, column, item.value);
          add();
        });
      }
      return numbers;
    };
    std::vector<double> numbers;
    for (const std::vector<double>& more : body_.ask_parts(positives_in))
      numbers.insert(numbers.end(), more.begin(), more.end());
    if (numbers.empty()) return 0;
    const auto middle = numbers.begin() + (std::ssize(numbers) - 1) / 2;
    std::nth_element(numbers.begin(), middle, numbers.end());
    return *middle;
  }

  [[nodiscard]] const Source& source_of(std::string_view column) const {
    return header_.sources[index_[column]];
  }

  /// The decimal mark to read the cell with, or no_mark if nothing settles it.
  [[nodiscard]] char mark_of(std::string_view column, const CellNumber& number) const {
    const char given = rules_.format.decimal_mark;
    if (given != Body::no_mark && !source_of(column).constant) return given;
    const std::optional<double> with_comma = number.read(',');
    if (!with_comma) return '.';
    const std::optional<double> with_point = number.read('.');
    if (!with_point || *with_point == *with_comma) return ',';
    return mark_where_either_reads(column);
  }

  /// The same, for a cell that is one number with a decimal point and another with a decimal comma.
  [[nodiscard]] char mark_where_either_reads(std::string_view column) const {
    const char given = rules_.format.decimal_mark;
    const bool is_typed = source_of(column).constant.has_value();
    char shown = given != Body::no_mark ? given : body_.decimal_mark();
    if (shown == '.') return '.';
    const bool has_point = text(column).find('.') != std::string_view::npos;
    // Where no cell says otherwise, a point between commas or on the command line is a decimal point.
    if (shown == Body::no_mark && has_point && (is_typed || cursor_.separator() == ',')) return '.';
    if (shown == Body::no_mark) shown = body_.decimal_mark_elsewhere();
    // What is typed need not follow the file's habit.
    return shown == Body::both_marks || (is_typed && shown == ',') ? Body::no_mark : shown;
  }

  const detail::Sheet& sheet_;
  const ColumnIndex& index_;
  const Header& header_;
  const TableRules& rules_;
  const Body& body_;
  CsvCursor cursor_;
  mutable std::vector<std::optional<std::string_view>> parts_;  // By column. Empty until a part is read.
  mutable Moments moments_;  // Those of the sheet's that it has met, which need no lock.
};

bool looks_like_total(const CsvCursor& row) {
  const std::string label =
      join_words(*std::ranges::find_if(row.cells(), [](auto cell) { return !cell.empty(); }), ' ');
  const std::string word = label.substr(0, label.find_first_of(" :"));
  const bool has_gaps = std::ranges::count(row.cells(), std::string_view()) > 0 || row.cells().size() <= 3;
  return has_gaps && (word == "total" || word == "totals" || word == "subtotal" || word == "sum" ||
                      label.ends_with(" total"));
}

/// What a bad row may be instead, and what to do about it. Empty if it is just a bad row.
std::string_view likeness_of(const CsvCursor& row, const Header& header) {
  if (looks_like_total(row)) return "a total; delete it";
  const bool is_note = row.filled_width() == 1 && header.cursor.filled_width() > 2 &&
                       row.cell(0).find_first_of(" :") != std::string_view::npos;
  return is_note ? "a note or a footer; delete it, or start it with #" : "";
}

/// Collects the bad rows, so that they are reported together.
class Faults {
 public:
  explicit Faults(std::string_view file_name) : file_name_(file_name) {}

  void add(std::string_view fault) {
    if (++count_ <= most_faults_shown)
      message_ += fmt::format("{}{} {}", count_ > 1 ? "\n" : "", file_name_, fault);
  }

  void throw_any() const {
    if (count_ > most_faults_shown)
      throw InputError(fmt::format("{}\nand {} more bad rows", message_, count_ - most_faults_shown));
    if (count_ > 0) throw InputError(message_);
  }

 private:
  std::string_view file_name_;
  std::string message_;
  u64 count_ = 0;
};

}  // namespace

TableInParts::TableInParts(const InputFile& file, const std::vector<Column>& columns,
                           const std::vector<std::string>& renames, const TableRules& rules)
    : sheet_(std::make_unique<detail::Sheet>(file, columns, renames, rules)) {
  if (rows() > rules.most_rows)
    throw InputError(
        fmt::format("{} has more than {} rows, the limit; split it", file.name, rules.most_rows));
  if (rows() == 0) throw InputError(fmt::format("{} has a header but no rows", file.name));
}

TableInParts::~TableInParts() = default;

const TableLayout& TableInParts::layout() const { return sheet_->header.layout; }
u64 TableInParts::rows() const { return sheet_->body.rows(); }
u64 TableInParts::parts() const { return sheet_->body.parts().size(); }
u64 TableInParts::first_row(u64 part) const { return sheet_->body.parts()[part].first_row; }

void TableInParts::read_part(u64 part, const std::function<void(const Row&)>& read) const {
  try {
    for (TableRow row(*sheet_, sheet_->body.parts()[part].cursor); row.next();) row.give_to(read);
  } catch (const RowFault& fault) {
    throw InputError(fmt::format("{} {}", sheet_->file_name, fault.what()));
  }
}

void TableInParts::read_all(const std::function<void(const Row&)>& read) const {
  const Header& header = sheet_->header;
  Faults faults(sheet_->file_name);
  for (TableRow row(*sheet_, header.cursor); row.next();) {
    try {
      row.give_to(read);
    } catch (const RowFault& fault) {
      if (header.resembles(row.cursor())) {
        faults.add(
            fmt::format("line {} is a second header, unlike the one on line {}; put all rows under one",
                        row.line(), header.cursor.line()));
        break;
      }
      const std::string_view likeness = likeness_of(row.cursor(), header);
      faults.add(likeness.empty() ? fault.what()
                                  : fmt::format("line {} looks like {} (read as a row: {})", row.line(),
                                                likeness, fault.what()));
    }
  }
  faults.throw_any();
}

TableLayout read_table(const InputFile& file, const std::vector<Column>& columns,
                       const std::vector<std::string>& renames, const std::function<void(const Row&)>& read,
                       const TableRules& rules) {
  const TableInParts table(file, columns, renames, rules);
  table.read_all(read);
  return table.layout();
}

}  // namespace furrow
