#include "input/header.hpp"

#include <spdlog/fmt/fmt.h>
#include <spdlog/fmt/ranges.h>

#include <algorithm>
#include <map>
#include <utility>

#include "furrow/error.hpp"
#include "input/lists.hpp"
#include "input/numbers.hpp"

namespace furrow {
namespace {

/// The most rows of titles and notes above a header.
constexpr int most_title_rows = 50;

/// A header's letters, without the spacing that varies: "Barrier Type", "BarrierType" and "barrier_type"
/// agree.
std::string key_of(std::string_view header) {
  std::string key = join_words(header, '_');
  std::erase(key, '_');
  return key;
}

/// "IV" of "IV#2".
std::string_view without_count(std::string_view selector) { return selector.substr(0, selector.rfind('#')); }

bool is_number(std::string_view cell) {
  const CellNumber number(cell);
  return number.read('.') || number.read(',');
}

bool starts_with_number(std::string_view list) { return is_number(take_item(list).value); }

/// Whether the table cannot do without the column, given the others that it has.
bool is_needed(const Column& column, const std::vector<Column>& columns, const Header& header) {
  if (!column.required) return false;
  for (std::size_t other = 0; other < columns.size(); ++other) {
    if (header.sources[other].is_given() && std::ranges::count(column.excused_by, columns[other].name) > 0)
      return false;
  }
  return true;
}

std::ptrdiff_t count_known(const CsvCursor& row, const std::set<std::string>& known) {
  return std::ranges::count_if(row.cells(),
                               [&](std::string_view cell) { return known.contains(key_of(cell)); });
}

/// The first row, under any separator, that names the most columns.
std::optional<CsvCursor> likeliest_header(std::string_view text, const std::set<std::string>& known) {
  std::optional<CsvCursor> best;
  std::ptrdiff_t best_score = -1;
  for (const char separator : {',', ';', '\t', '|', ' '}) {
    CsvCursor cursor(text, separator);
    for (int row = 0; row <= most_title_rows && cursor.next(); ++row) {
      if (const auto score = count_known(cursor, known); score > best_score) {
        best = cursor;
        best_score = score;
      }
    }
  }
  return best;
}

/// NumPy and gnuplot put a # before a header. Taken for a column's name, it would shift all the others.
bool is_marked_as_comment(const CsvCursor& header, const std::set<std::string>& known) {
  const std::string_view first = header.cell(0);
  if (!first.starts_with('#')) return false;
  if (first != "#") return !known.contains(key_of(first)) && known.contains(key_of(first.substr(1)));
  CsvCursor row = header;
  while (row.next() && row.cell(0).starts_with('#')) {
  }
  return header.separator() == ' ' && row.filled_width() < header.filled_width();
}

/// The job's columns, and what the user has said of them.
struct Wanted {
  Wanted(const std::vector<Column>& columns, const std::vector<std::string>& rename_pairs,
         const TableRules& rules)
      : columns(columns), rules(rules) {
    for (std::size_t column = 0; column < columns.size(); ++column) {
      by_key[key_of(columns[column].name)] = column;
      for (const std::string& alias : columns[column].aliases) by_key[key_of(alias)] = column;
    }
    renames = by_column(rename_pairs, "--column", "HEADER");
    constants = by_column(rules.constants, "--set", "VALUE");
  }

  [[nodiscard]] std::set<std::string> known_keys() const {
    std::set<std::string> known;
    for (const auto& [key, column] : by_key) known.insert(key);
    for (const auto& [column, selector] : renames)
      known.insert({key_of(selector), key_of(without_count(selector))});
    known.erase("");
    return known;
  }

  [[nodiscard]] std::map<std::size_t, std::string> by_column(const std::vector<std::string>& pairs,
                                                             std::string_view flag,
                                                             std::string_view what) const {
    std::map<std::size_t, std::string> values;
    for (const std::string_view pair : pairs) {
      const std::size_t equals = pair.find('=');
      const auto column = by_key.find(key_of(pair.substr(0, equals)));
      const std::string_view value = equals == std::string_view::npos ? "" : trimmed(pair.substr(equals + 1));
      if (value.empty() || column == by_key.end()) {
        std::string names;
        for (const Column& each : columns) names += (names.empty() ? "" : ", ") + each.name;
        throw InputError(
            fmt::format("{}: \"{}\" is not NAME={} with NAME one of: {}", flag, pair, what, names));
      }
      if (values.emplace(column->second, value).first->second != value)
        throw InputError(fmt::format("{} gives {} twice; keep one", flag, columns[column->second].name));
    }
    return values;
  }

  const std::vector<Column>& columns;
  const TableRules& rules;
  std::map<std::string, std::size_t> by_key;
  std::map<std::size_t, std::string> renames;
  std::map<std::size_t, std::string> constants;
};

/// Decides what each cell of the header is.
class Matcher {
 public:
  Matcher(std::string where, const Wanted& wanted, Header& header)
      : where_(std::move(where)),
        wanted_(wanted),
        header_(header),
        titles_(header.cursor.cells()),
        taken_(titles_.size()) {
    header.sources.resize(wanted.columns.size());
    for (std::size_t place = 0; place < titles_.size(); ++place)
      places_[key_of(titles_[place])].push_back(place);
  }

  void match() {
    take_renamed();
    for (const std::string& selector : wanted_.rules.ignored) {
      for (const std::size_t place : selected(selector, "--ignore-column " + selector)) {
        if (!taken_[place]) header_.layout.ignored.emplace_back(titles_[place]);
        taken_[place] = true;
      }
    }
    for (std::size_t place = 0; place < titles_.size(); ++place) {
      if (!taken_[place]) take_by_name(place);
    }
    add_constants();
  }

  void check_required() const {
    std::vector<std::string> missing;
    for (std::size_t column = 0; column < wanted_.columns.size(); ++column) {
      if (header_.sources[column].is_given()) continue;
      (is_needed(wanted_.columns[column], wanted_.columns, header_) ? missing : header_.layout.absent)
          .push_back(wanted_.columns[column].name);
    }
    if (missing.empty()) return;
    throw InputError(fmt::format(
        "{}: missing column {}; the header has: {:.300}{}", where_, fmt::join(missing, ", "),
        fmt::format("{}", fmt::join(titles_, ", ")),
        offer(fmt::format(". Give --column {0}=HEADER, or --set {0}=VALUE for all rows", missing.front()))));
  }

 private:
  [[nodiscard]] std::string offer(const std::string& advice) const {
    return wanted_.rules.has_column_options ? advice : "";
  }

  [[nodiscard]] std::string selector_of(std::size_t place) const {
    const std::vector<std::size_t>& same = places_.at(key_of(titles_[place]));
    if (same.size() == 1 && !titles_[place].empty()) return std::string(titles_[place]);
    return fmt::format("{}#{}", titles_[place], std::ranges::lower_bound(same, place) - same.begin() + 1);
  }

  [[nodiscard]] std::vector<std::size_t> selected(std::string_view selector,
                                                  const std::string& option) const {
    if (const auto same = places_.find(key_of(selector)); same != places_.end()) return same->second;
    if (const auto same = places_.find(key_of(without_count(selector))); same != places_.end()) {
      const i64 count = parse_integer(selector.substr(selector.rfind('#') + 1)).value_or(0);
      if (count >= 1 && count <= std::ssize(same->second))
        return {same->second[static_cast<std::size_t>(count - 1)]};
    }
    throw InputError(fmt::format("{}: no header is \"{}\", as {} says", where_, selector, option));
  }

  void take_renamed() {
    for (const auto& [column, selector] : wanted_.renames) {
      const std::string& name = wanted_.columns[column].name;
      const std::vector<std::size_t> places =
          selected(selector, fmt::format("--column {}={}", name, selector));
      if (places.size() > 1) {
        std::vector<std::string> choices;
        choices.reserve(places.size());
        for (const std::size_t place : places)
          choices.push_back(fmt::format(R"("{}={}")", name, selector_of(place)));
        throw InputError(
            fmt::format(R"({}: {} headers are "{}"; counting from the left, choose with --column {:.300})",
                        where_, places.size(), selector, fmt::format("{}", fmt::join(choices, " or "))));
      }
      header_.sources[column].place = places.front();
      taken_[places.front()] = true;
      renamed_keys_.insert(key_of(titles_[places.front()]));
    }
  }

  void take_by_name(std::size_t place) {
    const std::string key = key_of(titles_[place]);
    const auto column = wanted_.by_key.find(key);
    const bool is_known = column != wanted_.by_key.end();
    const bool is_replaced =
        renamed_keys_.contains(key) || (is_known && wanted_.renames.contains(column->second));
    if (!is_known || is_replaced) {
      header_.others.push_back({std::string(titles_[place]), selector_of(place), is_replaced, place});
      if (!titles_[place].empty()) header_.layout.ignored.emplace_back(titles_[place]);
    } else if (const auto earlier = std::exchange(header_.sources[column->second].place, place)) {
      const std::string& name = wanted_.columns[column->second].name;
      throw InputError(fmt::format(
          R"({}: both "{}" and "{}" are the column {}; rename one{})", where_, titles_[*earlier],
          titles_[place], name,
          offer(fmt::format(R"(, choose with --column "{0}={1}" or "{0}={2}", or give --ignore-column)", name,
                            selector_of(*earlier), selector_of(place)))));
    }
  }

  void add_constants() {
    for (const auto& [column, value] : wanted_.constants) {
      Source& source = header_.sources[column];
      if (source.place) {
        throw InputError(fmt::format(
            R"({0}: "{1}" is the column {2}, which --set gives too; to replace it, add --ignore-column "{1}")",
            where_, selector_of(*source.place), wanted_.columns[column].name));
      }
      source.constant = value;
    }
  }

  std::string where_;
  const Wanted& wanted_;
  Header& header_;
  const std::vector<std::string_view>& titles_;
  std::vector<bool> taken_;
  std::map<std::string, std::vector<std::size_t>> places_;
  std::set<std::string> renamed_keys_;
};

/// Whether every required column is filled, and at least two numbers stand where numbers belong and no text
/// does.
bool looks_like_data(const CsvCursor& row, const std::vector<Column>& columns, const Header& header) {
  int numbers = 0;
  for (std::size_t column = 0; column < columns.size(); ++column) {
    const std::optional<std::size_t> place = header.sources[column].place;
    if (!place) continue;
    const std::string_view cell = row.cell(*place);
    if (cell.empty() && is_needed(columns[column], columns, header)) return false;
    if (cell.empty() || !columns[column].numeric) continue;
    if (!is_number(cell) && !(columns[column].is_list && starts_with_number(cell))) return false;
    ++numbers;
  }
  return numbers >= 2;
}

void check_titles(std::string_view file_name, std::string_view text, const std::vector<Column>& columns,
                  const Header& header) {
  for (const char separator : {',', ';', '\t', '|', ' '}) {
    const bool is_ours = separator == header.cursor.separator();
    // Split at its spaces, a sentence about the columns would pass for a header.
    if (separator == ' ' && !is_ours) continue;
    for (CsvCursor row(text, separator); row.next() && row.line() < header.cursor.line();) {
      if (row.cell(0).starts_with('#')) continue;
      if (header.resembles(row)) {
        throw InputError(
            fmt::format("{} line {} is a second header, unlike the one on line {}; put all rows under one",
                        file_name, header.cursor.line(), row.line()));
      }
      if (is_ours && looks_like_data(row, columns, header)) {
        throw InputError(fmt::format(
            "{} line {} looks like a row, but is above the header on line {}; move it down, or delete it",
            file_name, row.line(), header.cursor.line()));
      }
    }
  }
}

}  // namespace

std::string join_words(std::string_view text, char joiner) {
  std::string joined;
  bool gap = false;
  for (const char c : text) {
    if (c == ' ' || c == '_' || c == '-' || c == '\n' || c == '\r') {
      gap = !joined.empty();
      continue;
    }
    if (std::exchange(gap, false)) joined += joiner;
    joined += c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  }
  return joined;
}

bool Header::resembles(const CsvCursor& row) const {
  const std::ptrdiff_t named = count_known(row, known);
  return named >= 2 && 2 * named > count_known(cursor, known) && std::ranges::none_of(row.cells(), is_number);
}

Header find_header(std::string_view file_name, std::string_view text, const std::vector<Column>& columns,
                   const std::vector<std::string>& renames, const TableRules& rules) {
  const Wanted wanted(columns, renames, rules);
  std::set<std::string> known = wanted.known_keys();
  std::optional<CsvCursor> cursor = likeliest_header(text, known);
  if (!cursor) throw InputError(fmt::format("{} is empty", file_name));
  if (is_marked_as_comment(*cursor, known)) cursor->drop_mark();

  Header header{*cursor, std::move(known)};
  Matcher matcher(fmt::format("{} line {}", file_name, cursor->line()), wanted, header);
  matcher.match();
  check_titles(file_name, text, columns, header);
  matcher.check_required();
  return header;
}

}  // namespace furrow
