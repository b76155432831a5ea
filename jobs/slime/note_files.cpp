#include "slime/note_files.hpp"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/join.hpp>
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

Words words_in(const std::string& text, const char* separators) {
  Words words;
  boost::split(words, text, boost::is_any_of(separators));
  std::erase(words, "");
  return words;
}

/// Whether a remark, in lower case, may say that its chunk is not a slime chunk.
bool may_deny(const std::string& remark) {
  static const std::set<std::string> denials = {"no",    "not",   "non",   "none",  "nope",  "nothing",
                                                "never", "false", "isn't", "maybe", "unsure"};
  return answer_in(remark) == false ||
         std::ranges::any_of(words_in(remark, " \t,;.:!?-_()#"),
                             [](const std::string& word) { return denials.contains(word); });
}

/// Whether a cell is a remark that does not say which chunks are slime.
bool is_idle_remark(const std::string& header, std::string_view cell) {
  static const std::set<std::string> headers = {"note",    "notes",       "comment", "comments", "remark",
                                                "remarks", "description", "name",    "label",    "biome"};
  const std::string remark = boost::to_lower_copy(std::string(cell));
  return headers.contains(header) && !answer_in(remark) && !may_deny(remark) &&
         remark.find("slime") == std::string::npos;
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
      cut_comment();
      words_ = words_in(plain_, " \t,;|/()[]\"");
      rewrite_pasted();
    }
    return !words_.empty();
  }

  [[nodiscard]] u64 number() const { return number_; }
  [[nodiscard]] std::string_view text() const { return text_; }
  /// In lower case.
  [[nodiscard]] Words cells() const { return cells_of(plain_); }

  [[nodiscard]] const std::string& comment() const { return comment_; }
  /// Whether the line gives a height, as only a block's position does.
  [[nodiscard]] bool is_block() const { return is_block_; }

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
    return !is_comment() && (is_pasted_ || starts_as_a_number || ends_in_a_number());
  }

  /// "# x z" is a list's comment. In "#,x,z" and "# z x", the order is a table's to say.
  [[nodiscard]] bool may_be_a_header() const {
    if (is_pasted_) return false;
    if (text_.starts_with("# ") && words_.size() > 2 && words_[1] == "x" && words_[2] == "z") return false;
    const auto names = [&](char axis) {
      return std::any_of(words_.begin(), words_.end(), [&](const std::string& word) {
        return word.front() == axis || word.back() == axis;
      });
    };
    return names('x') && names('z');
  }

 private:
  /// A # by itself at the end is an answer.
  void cut_comment() {
    comment_.clear();
    const std::size_t mark = plain_.find('#');
    if (mark == std::string::npos || plain_.find_first_of("0123456789") > mark ||
        (plain_[mark - 1] != ' ' && plain_[mark - 1] != '\t') ||
        plain_.find_first_not_of(" \t,;|", mark + 1) == std::string::npos)
      return;
    comment_ = boost::trim_copy(plain_.substr(mark + 1));
    plain_.erase(mark);
  }

  /// Makes "x,z" of F3's "XYZ: x / y / z", of the command that F3+C copies, and of "x: 1, z: 2".
  void rewrite_pasted() {
    is_pasted_ = is_block_ = false;
    if (words_.empty() || plain_.find_first_of("0123456789") == std::string::npos) return;
    const bool is_labelled = words_[0].starts_with("x:") || words_[0].starts_with("x=");
    is_pasted_ = is_labelled || words_[0] == "xyz:" || words_[0] == "execute";
    if (!is_pasted_) return;

    Words words = words_in(plain_, " \t,;|/()[]:=");
    const Words command = {"execute", "in", "minecraft", "overworld", "run", "tp", "@s"};
    const auto drop = [&](std::ptrdiff_t first, std::ptrdiff_t count) {
      words.erase(words.begin() + first, words.begin() + first + count);
    };
    if (is_labelled) {
      is_block_ = words.size() >= 6 && words[2] == "y";
      if (is_block_) drop(2, 2);
      if (words.size() < 4 || words[2] != "z") return;
      drop(2, 1);
      drop(0, 1);
    } else if (words[0] == "xyz" && words.size() >= 4 && words.size() <= 5) {
      is_block_ = true;
      drop(2, 1);
      drop(0, 1);
    } else if (words.size() >= command.size() + 5 &&
               std::equal(command.begin(), command.end(), words.begin())) {
      is_block_ = true;
      drop(0, std::ssize(command));
      drop(3, 2);  // Where the player looks.
      drop(1, 1);
    }
    plain_ = boost::join(words, ",");
  }

  [[nodiscard]] bool ends_in_a_number() const {
    return text_.find_first_of(",;\t") != std::string_view::npos && number_in(words_.back(), true);
  }

  std::string_view rest_;
  std::string_view text_;
  std::string plain_;
  std::string comment_;
  Words words_;
  bool is_pasted_ = false;
  bool is_block_ = false;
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
void read_list(const std::string& name, const TableFormat& format, bool in_blocks, Lines line,
               const TakeNote& take) {
  const bool lists_blocks = line.is_block();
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
    if (!in_blocks && line.is_block() != lists_blocks) {
      throw InputError(
          fmt::format("{} line {}: some lines are blocks, as the game shows them, and others do not say; if "
                      "all are blocks, add --blocks",
                      name, line.number()));
    }
    if (cells.size() == 2 && may_deny(line.comment())) {
      throw InputError(
          fmt::format("{} line {}: the comment may say that this is no slime chunk; put yes or no before it, "
                      "on every line",
                      name, line.number()));
    }
    take({*slime, line.number(), *x, *z}, in_blocks || lists_blocks,
         [&](std::string_view column, std::string_view why) {
           const std::string& cell = column == "slime" ? cells.back() : cells[column == "x" ? 0 : 1];
           throw InputError(
               fmt::format("{} line {}, {}: \"{:.60}\" {}", name, line.number(), column, cell, why));
         });
  } while (line.next());
}

void read_with_header(const InputFile& file, const TableFormat& format, bool in_blocks,
                      const TakeNote& take) {
  const std::string unit = in_blocks ? "block_" : "chunk_";
  const std::string other_unit = in_blocks ? "chunk_" : "block_";
  const std::vector<Column> columns = {{.name = "x", .numeric = true, .aliases = {unit + "x"}},
                                       {.name = "z", .numeric = true, .aliases = {unit + "z"}},
                                       {.name = other_unit + "x", .numeric = true},
                                       {.name = other_unit + "z", .numeric = true},
                                       {.name = "slime", .aliases = {"is_slime", "slime?"}}};
  const auto read = [&](const Row& row) {
    const auto has_pair = [&](const std::string& prefix) {
      return row.has_column(prefix + "x") && row.has_column(prefix + "z");
    };
    const std::string prefix = has_pair("") ? "" : other_unit;
    if (!has_pair(prefix)) {
      throw InputError(fmt::format(
          "{}: missing column {}; the header needs x and z, chunk_x and chunk_z, or block_x and block_z",
          file.name, row.has_column("x") ? "z" : "x"));
    }
    if (in_blocks && !prefix.empty()) {
      throw InputError(
          fmt::format(R"({}: the header "{}" says chunks, and --blocks says blocks; leave out --blocks)",
                      file.name, row.header("chunk_x")));
    }
    Note note{true, row.line(), row.number(prefix + "x"), row.number(prefix + "z")};
    if (row.has_column("slime")) {
      const std::optional<bool> slime = answer_in(row.keyword("slime"));
      if (!slime) row.refuse("slime", neither_answer);
      note.slime = *slime;
    } else {
      // All are slime chunks, unless another column may say otherwise. y is the height.
      for (const OtherColumn& other : row.other_columns()) {
        const std::string header = boost::to_lower_copy(other.header);
        const std::string_view cell = row.other_text(other);
        const bool is_height = header == "y" || header == "block y" || header == "block_y";
        if (is_height || cell.empty() || is_idle_remark(header, cell)) continue;
        throw InputError(
            fmt::format("{} line {}: missing column slime. If \"{:.60}\" says which chunks are slime, rename "
                        "it to slime; if "
                        "all of them are, keep only x and z",
                        file.name, row.line(), other.header));
      }
    }
    take(note, in_blocks || !prefix.empty(), [&](std::string_view column, std::string_view why) {
      row.refuse(column == "slime" ? "slime" : prefix + std::string(column), why);
    });
  };
  read_table(file, columns, {}, read, {.format = format});
}

}  // namespace

void read_note_file(const InputFile& file, const TableFormat& format, bool in_blocks, const TakeNote& take) {
  const std::string text = decode_text(file, format);
  if (const std::optional<Lines> first = start_of_list(text)) {
    read_list(file.name, format, in_blocks, *first, take);
  } else {
    read_with_header(file, format, in_blocks, take);
  }
}

}  // namespace furrow::jobs::slime
