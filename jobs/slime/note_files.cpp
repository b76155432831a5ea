#include "slime/note_files.hpp"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <charconv>
#include <set>

#include "furrow/error.hpp"

namespace furrow::jobs::slime {
namespace {

using Words = std::vector<std::string>;

constexpr std::string_view neither_answer = "is neither 1 nor 0, nor yes or no";
/// More of a line cannot be a note, and adds nothing to a title.
constexpr std::size_t longest_line = 1 << 16;
/// As far down as a table's header may be.
constexpr int most_title_lines = 100;

std::optional<bool> answer_in(const std::string& word) {
  static const std::set<std::string> yes = {"1", "1.0", "yes", "y", "true", "t", "slime", "s", "#"};
  static const std::set<std::string> no = {"0", "0.0", "no", "n", "false", "f", "not-slime", "."};
  return yes.contains(word) || no.contains(word) ? std::optional(yes.contains(word)) : std::nullopt;
}

std::optional<double> number_in(std::string_view cell, bool may_have_point) {
  if (cell.starts_with('+')) cell.remove_prefix(1);
  if (cell.find_first_not_of(may_have_point ? "0123456789-+e." : "0123456789-+e") != std::string_view::npos)
    return std::nullopt;
  double number = 0;
  const auto [end, error] = std::from_chars(cell.begin(), cell.end(), number);
  return error == std::errc() && end == cell.end() ? std::optional(number) : std::nullopt;
}

void unwrap(std::string& text, char open, char close) {
  if (text.size() >= 2 && text.front() == open && text.back() == close)
    text = text.substr(1, text.size() - 2);
}

/// A line has one separator, so that "1 470;0" and "12,5;1" are not taken for three cells.
Words cells_of(std::string line) {
  boost::trim_right_if(line, boost::is_any_of(" \t,;|"));
  boost::trim_left(line);
  unwrap(line, '(', ')');
  unwrap(line, '[', ']');
  const std::string_view separators = ";\t|,/";
  const auto* found = std::find_first_of(separators.begin(), separators.end(), line.begin(), line.end());
  const char separator = found == separators.end() ? ' ' : *found;
  Words cells;
  boost::split(cells, line, [&](char c) { return c == separator; });
  if (separator == ' ' || separator == '\t') std::erase(cells, "");
  for (std::string& cell : cells) {
    boost::trim_if(cell, boost::is_any_of(" \t,"));
    unwrap(cell, '"', '"');
  }
  return cells;
}

/// The lines that hold more than separators.
class Lines {
 public:
  explicit Lines(std::string_view text) : rest_(text) {}

  bool next() {
    for (words_.clear(); words_.empty() && !rest_.empty(); ++number_) {
      text_ = rest_.substr(0, rest_.find_first_of("\r\n"));
      rest_.remove_prefix(text_.size());
      if (!rest_.empty()) rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : 1);
      plain_ = boost::to_lower_copy(std::string(text_.substr(0, longest_line)));
      boost::replace_all(plain_, "\u2212", "-");
      boost::replace_all(plain_, "\u00a0", " ");
      boost::split(words_, plain_, boost::is_any_of(" \t,;|/()[]\""));
      std::erase(words_, "");
    }
    return !words_.empty();
  }

  [[nodiscard]] u64 number() const { return number_; }
  [[nodiscard]] std::string_view text() const { return text_; }
  /// In lower case.
  [[nodiscard]] Words cells() const { return cells_of(plain_); }

  /// Not a spreadsheet's #DIV/0!, where a number should be.
  [[nodiscard]] bool is_comment() const {
    return words_[0] == "#" || (words_[0].starts_with('#') && !ends_in_a_number());
  }

  /// Also a mistyped one, which must not pass for a title.
  [[nodiscard]] bool may_be_a_note() const {
    const std::string& first = words_[0];
    const std::size_t digit = first.find_first_of("0123456789");
    const bool starts_as_a_number =
        digit != std::string::npos && std::none_of(first.data(), &first[digit], boost::is_alpha());
    return !is_comment() && (starts_as_a_number || ends_in_a_number());
  }

  /// "# x z" is a list's comment. In "#,x,z" and "# z x", the order is a table's to say.
  [[nodiscard]] bool may_be_a_header() const {
    if (text_.starts_with("# ") && words_.size() > 2 && words_[1] == "x" && words_[2] == "z") return false;
    const auto names = [&](char axis) {
      return std::any_of(words_.begin(), words_.end(), [&](const std::string& word) {
        return word.front() == axis || word.back() == axis;
      });
    };
    return names('x') && names('z');
  }

 private:
  [[nodiscard]] bool ends_in_a_number() const {
    return text_.find_first_of(",;\t") != std::string_view::npos && number_in(words_.back(), true);
  }

  std::string_view rest_;
  std::string_view text_;
  std::string plain_;
  Words words_;
  u64 number_ = 0;
};

/// At the first line of a plain list, past any title. Nothing if the text is a table.
std::optional<Lines> start_of_list(std::string_view text) {
  Lines first(text);
  do {
    if (!first.next() || first.may_be_a_header()) return std::nullopt;
  } while (!first.may_be_a_note());
  // A table's title may start with a number too.
  Lines later = first;
  for (int lines = 0; lines < most_title_lines && later.next(); ++lines) {
    if (!later.text().starts_with("# ") && later.may_be_a_header()) return std::nullopt;
  }
  return first;
}

/// Each line is x, z and the answer. Where the first has no answer, a line without one is a slime chunk.
void read_list(const std::string& name, const TableFormat& format, Lines line, const TakeNote& take) {
  const bool lists_slime = line.cells().size() == 2;
  do {
    if (line.is_comment()) continue;
    const Words cells = line.cells();
    // Between semicolons, 1.470 may be 1470.
    const bool points = format.decimal_mark == '.' ||
                        (format.decimal_mark == 0 && line.text().find(';') == std::string_view::npos);
    const bool fits = cells.size() == 3 || (cells.size() == 2 && lists_slime);
    const std::optional<double> x = fits ? number_in(cells[0], points) : std::nullopt;
    const std::optional<double> z = fits ? number_in(cells[1], points) : std::nullopt;
    const std::optional<bool> slime = cells.size() == 3 ? answer_in(cells[2]) : true;
    if (!x || !z || !slime) {
      throw InputError(
          fmt::format("{} line {}: cannot read \"{:.60}\". With no header, every line is a slime chunk's x "
                      "and z, or every "
                      "line is x, z and 1 or 0. For other columns or forms of number, add a header such as "
                      "x,y,z. Start a comment with #",
                      name, line.number(), line.text()));
    }
    take({*slime, line.number(), *x, *z}, [&](std::string_view column, std::string_view why) {
      const std::string& cell = column == "slime" ? cells.back() : cells[column == "x" ? 0 : 1];
      throw InputError(fmt::format("{} line {}, {}: \"{:.60}\" {}", name, line.number(), column, cell, why));
    });
  } while (line.next());
}

void read_with_header(const InputFile& file, const TableFormat& format, bool in_blocks,
                      const TakeNote& take) {
  const std::string unit = in_blocks ? "block_" : "chunk_";
  const std::vector<Column> columns = {
      {.name = "x", .required = true, .numeric = true, .aliases = {unit + "x"}},
      {.name = "z", .required = true, .numeric = true, .aliases = {unit + "z"}},
      {.name = "slime", .aliases = {"is_slime", "slime?"}}};
  const auto read = [&](const Row& row) {
    Note note{true, row.line(), row.number("x"), row.number("z")};
    if (row.has_column("slime")) {
      const std::optional<bool> slime = answer_in(row.keyword("slime"));
      if (!slime) row.refuse("slime", neither_answer);
      note.slime = *slime;
    } else {
      // All are slime chunks, unless another column may say otherwise. y is the height.
      for (const OtherColumn& other : row.other_columns()) {
        if (boost::to_lower_copy(other.header) == "y" || row.other_text(other).empty()) continue;
        throw InputError(
            fmt::format("{} line {}: missing column slime. If \"{:.60}\" says which chunks are slime, rename "
                        "it to slime; if "
                        "all of them are, keep only x and z",
                        file.name, row.line(), other.header));
      }
    }
    take(note, [&](std::string_view column, std::string_view why) { row.refuse(column, why); });
  };
  read_table(file, columns, {}, read, {.format = format});
}

}  // namespace

void read_note_file(const InputFile& file, const TableFormat& format, bool in_blocks, const TakeNote& take) {
  const std::string text = decode_text(file, format);
  if (const std::optional<Lines> first = start_of_list(text)) {
    read_list(file.name, format, *first, take);
  } else {
    read_with_header(file, format, in_blocks, take);
  }
}

}  // namespace furrow::jobs::slime
