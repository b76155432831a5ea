#include "input/body.hpp"

#include <spdlog/fmt/fmt.h>

#include <algorithm>

#include "input/dates.hpp"
#include "input/lists.hpp"
#include "input/numbers.hpp"

namespace furrow {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

std::size_t leading_digits(std::string_view text) {
  return static_cast<std::size_t>(std::ranges::find_if_not(text, is_digit) - text.begin());
}

/// Whether a comma between the two cells could be inside one number.
bool may_be_one_number(std::string_view left, std::string_view right) {
  if (left.empty() || right.empty() || !is_digit(left.back()) || !is_digit(right.front())) return false;
  const CellNumber joined(fmt::format("{},{}", left, right));
  return joined.read('.') || joined.read(',');
}

/// As 1,050 and 4,500 are. A pair such as 100,105 is more often a spot and a strike.
bool is_likely_one_number(std::string_view left, std::string_view right) {
  return may_be_one_number(left, right) && leading_digits(right) == 3 &&
         (right.front() == '0' || std::ranges::count_if(left, is_digit) < 3);
}

/// No number is written as 050 by itself.
bool is_surely_one_number(std::string_view left, std::string_view right) {
  return right.size() >= 3 && right[0] == '0' && leading_digits(right) == 3 && !left.starts_with('0') &&
         may_be_one_number(left, right);
}

template <class Test>
bool has_pair(const CsvCursor& row, const Test& test) {
  return std::ranges::adjacent_find(row.cells(), test) != row.cells().end();
}

/// A quick test that passes every date whose order is in question.
bool starts_with_day_or_month(std::string_view text) {
  const std::size_t digits = leading_digits(text);
  return text.size() >= 8 && (digits == 1 || digits == 2) && (text[digits] == '/' || text[digits] == '-');
}

/// The decimal marks that some cells show.
struct Marks {
  bool point = false;
  bool comma = false;

  /// Whether `text` has a mark that is not shown yet, or several.
  [[nodiscard]] bool may_learn_from(std::string_view text) const {
    const auto is_mark = [](char c) { return c == '.' || c == ','; };
    const std::string_view::const_iterator mark = std::ranges::find_if(text, is_mark);
    return mark != text.end() && !(point && *mark == '.' && std::none_of(mark + 1, text.end(), is_mark));
  }

  void add(std::string_view text) {
    if (!may_learn_from(text)) return;
    const CellNumber number(text);
    const bool with_point = number.read('.').has_value();
    const bool with_comma = number.read(',').has_value();
    point = point || (with_point && !with_comma);
    comma = comma || (with_comma && !with_point);
  }

  void add_items(std::string_view list) {
    for_each_item(list, [&](const ListItem& item) {
      add(item.key);
      add(item.value);
    });
  }
};

}  // namespace

Body::Body(const std::vector<Column>& columns, const Header& header, u64 most_rows)
    : header_(header), date_orders_(header.cursor.cells().size()) {
  std::size_t known_columns = 0;
  for (std::size_t column = 0; column < columns.size(); ++column) {
    const std::optional<std::size_t> place = header.sources[column].place;
    if (!place) continue;
    ++known_columns;
    if (columns[column].numeric) numeric_places_.push_back(*place);
    if (columns[column].is_list) list_places_.push_back(*place);
  }
  // An id may start with # too, so a comment must also leave most of the columns empty.
  widest_comment_ = std::max<std::size_t>(1, known_columns / 3);
  cut_ = cut_into_parts(
      header.cursor, [this](CsvCursor& row) { return next(row); }, most_rows);
}

bool Body::next(CsvCursor& row) const {
  while (row.next()) {
    const bool comment = row.cell(0).starts_with('#') && row.filled_width() <= widest_comment_;
    if (!comment && row.cells() != header_.cursor.cells()) return true;
  }
  return false;
}

bool Body::holds_lists(std::size_t place) const {
  return std::ranges::find(list_places_, place) != list_places_.end();
}

char Body::decimal_mark() const {
  return decimal_mark_.get([&] {
    std::set<std::size_t> places(numeric_places_.begin(), numeric_places_.end());
    places.insert(list_places_.begin(), list_places_.end());
    return find_decimal_mark({places.begin(), places.end()});
  });
}

char Body::decimal_mark_elsewhere() const {
  return decimal_mark_elsewhere_.get([&] {
    std::vector<std::size_t> places(header_.others.size());
    std::ranges::transform(header_.others, places.begin(), &OtherColumn::place);
    return find_decimal_mark(places);
  });
}

char Body::find_decimal_mark(const std::vector<std::size_t>& places) const {
  const std::vector<Marks> marks = ask_parts([&](CsvCursor row) {
    Marks shown;
    while (next(row)) {
      for (const std::size_t place : places) {
        const std::string_view text = row.cell(place);
        if (!shown.may_learn_from(text)) continue;
        if (holds_lists(place)) {
          shown.add_items(text);
        } else {
          shown.add(text);
        }
      }
    }
    return shown;
  });
  const bool by_point = std::ranges::any_of(marks, &Marks::point);
  const bool by_comma = std::ranges::any_of(marks, &Marks::comma);
  if (by_point == by_comma) return by_point ? both_marks : no_mark;
  return by_point ? '.' : ',';
}

DateOrder Body::date_order(std::size_t place) const {
  return date_orders_[place].get([&] {
    const std::optional<DateOrder> own = find_date_order(place, place + 1);
    return own ? *own : find_date_order(0, date_orders_.size()).value_or(DateOrder::unknown);
  });
}

/// Nothing if no date shows an order, and unknown if they show both.
std::optional<DateOrder> Body::find_date_order(std::size_t first, std::size_t end) const {
  // A long table has few dates, and they parse slowly.
  std::vector<std::set<std::string>> days_of_parts = ask_parts([&](CsvCursor row) {
    std::set<std::string> seen;
    const auto add = [&](std::string_view text) {
      const std::string_view day = text.substr(0, text.find_first_of(" T,"));
      if (starts_with_day_or_month(day)) seen.insert(std::string(day));
    };
    const auto add_item = [&](const ListItem& item) { add(item.key.empty() ? item.value : item.key); };
    while (next(row)) {
      for (std::size_t place = first; place < end; ++place) {
        if (holds_lists(place)) {
          for_each_item(row.cell(place), add_item);
        } else {
          add(row.cell(place));
        }
      }
    }
    return seen;
  });
  std::set<std::string> days;
  for (std::set<std::string>& more : days_of_parts) days.merge(more);

  std::optional<DateOrder> order;
  for (const std::string& day : days) {
    const DateOrder shown = parse_date(day).shows;
    if (shown == DateOrder::unknown) continue;
    if (order && *order != shown) return DateOrder::unknown;
    order = shown;
  }
  return order;
}

/// Some programs end every row but the header with a comma. It takes a row with no split number to show that.
std::size_t Body::find_habitual_width() const {
  struct Habit {
    std::size_t narrowest = std::numeric_limits<std::size_t>::max();
    bool is_shown = false;
  };
  const std::vector<Habit> habits = ask_parts([&](CsvCursor row) {
    Habit habit;
    while (next(row)) {
      habit.narrowest = std::min(habit.narrowest, row.cells().size());
      habit.is_shown = habit.is_shown || !has_pair(row, is_likely_one_number);
    }
    return habit;
  });
  if (std::ranges::none_of(habits, &Habit::is_shown)) return 0;
  return std::ranges::min(habits, {}, &Habit::narrowest).narrowest;
}

std::string Body::misfit(const CsvCursor& row) const {
  const std::size_t headers = header_.cursor.cells().size();
  const std::size_t cells = row.cells().size();
  const bool by_commas = row.separator() == ',';
  const auto habitual_width = [&] { return habitual_width_.get([&] { return find_habitual_width(); }); };
  if (row.filled_width() > headers ||
      (cells > headers && by_commas && cells > habitual_width() && has_pair(row, may_be_one_number))) {
    return fmt::format("{} cells under {} headers; quote any cell that has a '{}' in it{}", cells, headers,
                       row.separator(),
                       row.filled_width() > headers ? "" : ", or delete the empty cells at the end");
  }
  for (const std::size_t place : numeric_places_) {
    if (by_commas && place > 0 && is_surely_one_number(row.cell(place - 1), row.cell(place)) &&
        std::ranges::find(numeric_places_, place - 1) != numeric_places_.end()) {
      return fmt::format("{},{} is two cells; quote it if it is one number, or else drop the leading zero",
                         row.cell(place - 1), row.cell(place));
    }
  }

  const bool is_short = cells < header_.cursor.filled_width();
  const std::string_view last = row.cells().back();
  const bool ends_in_mark = last == "0." || last == "-0." || last == "0," || last == "-0,";
  if (static_cast<int>(is_short) + static_cast<int>(ends_in_mark) + static_cast<int>(!row.has_line_end()) < 2)
    return "";
  return fmt::format(
      R"(the row stops at "{:.60}", under {:.60}, so the file looks cut short; save it again, or complete the row)",
      last, header_.cursor.cell(cells - 1));
}

}  // namespace furrow
