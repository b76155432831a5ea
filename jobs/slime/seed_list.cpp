#include "slime/seed_list.hpp"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <charconv>

#include "furrow/error.hpp"

namespace furrow::jobs::slime {
namespace {

/// Without spaces, quotes, brackets or a spreadsheet's empty cells around it.
std::string_view bare(std::string_view text) {
  constexpr std::string_view no_break_space = "\u00a0";
  constexpr std::string_view before = " \t\"'[";
  constexpr std::string_view after = " \t\"'],;";
  for (std::size_t size = 0; size != text.size();) {
    size = text.size();
    text.remove_prefix(lesser(text.find_first_not_of(before), text.size()));
    text = text.substr(0, text.find_last_not_of(after) + 1);
    if (text.starts_with(no_break_space)) text.remove_prefix(no_break_space.size());
    if (text.ends_with(no_break_space)) text.remove_suffix(no_break_space.size());
  }
  return text;
}

/// Digits, perhaps with a sign, or after the game's own "Seed:". One from 2^63 up keeps its bits. A number
/// with a point or an exponent has been through a float, and may be another seed by now.
std::optional<i64> seed_in(std::string_view text) {
  text = bare(text);
  if (text.starts_with("Seed:") || text.starts_with("seed:")) text = bare(text.substr(text.find(':') + 1));
  bool is_negative = false;
  for (const std::string_view sign : {"+", "-", "\u2212"}) {
    if (!text.starts_with(sign)) continue;
    text.remove_prefix(sign.size());
    is_negative = sign != "+";
    break;
  }
  u64 size = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), size);
  if (error != std::errc() || end != text.data() + text.size() || (is_negative && size > u64{1} << 63))
    return std::nullopt;
  return static_cast<i64>(is_negative ? 0 - size : size);
}

constexpr std::string_view no_seed =
    "is no seed; write a 64-bit whole number in plain digits. A spreadsheet rounds long ones, unless their "
    "cells are text";

/// The lines that hold more than a # comment.
class SeedLines {
 public:
  explicit SeedLines(std::string_view text) : rest_(text) {}

  bool next() {
    while (!rest_.empty()) {
      const auto end = static_cast<std::size_t>(
          std::find_if(rest_.begin(), rest_.end(), [](char c) { return c == '\n' || c == '\r'; }) -
          rest_.begin());
      const std::string_view line = rest_.substr(0, end);
      rest_.remove_prefix(lesser(rest_.size(), end + (rest_.substr(end).starts_with("\r\n") ? 2 : 1)));
      ++number;
      text = bare(line.substr(0, line.find('#')));
      if (!text.empty()) return true;
    }
    return false;
  }

  u64 number = 0;
  std::string_view text;

 private:
  std::string_view rest_;
};

/// Such as "Seeds" or "My seed list". Any other word may be a seed that was typed as text.
bool is_heading(std::string_view line) {
  return boost::icontains(line, "seed") && line.find_first_of(",;\t|0123456789") == std::string_view::npos;
}

/// A first line with no separator is a title, which a header may follow.
bool has_header(std::string_view text) {
  const std::string_view first = text.substr(0, text.find_first_of("\r\n"));
  return boost::icontains(first.find_first_of(",;\t|") == first.npos ? text.substr(first.size()) : text,
                          "seed");
}

/// Nothing if the text is a table.
std::optional<std::vector<i64>> seeds_by_line(std::string_view text, const std::string& name) {
  std::vector<i64> seeds;
  for (SeedLines line(text); line.next();) {
    if (const std::optional<i64> seed = seed_in(line.text)) {
      seeds.push_back(*seed);
    } else if (!seeds.empty() || !is_heading(line.text)) {
      if (seeds.empty() && has_header(text.substr(static_cast<std::size_t>(line.text.data() - text.data()))))
        return std::nullopt;
      throw InputError(
          fmt::format("{} line {}: \"{:.60}\" {}. Put one on each line, with # before a title or a note, or "
                      "name a table's "
                      "column seed",
                      name, line.number, line.text, no_seed));
    }
  }
  return seeds;
}

std::vector<i64> seeds_in_table(const InputFile& file, const TableFormat& format) {
  std::vector<i64> seeds;
  const auto read = [&](const Row& row) {
    const char* column = row.has("world_seed") ? "world_seed" : "seed";
    const std::optional<i64> seed = seed_in(row.text(column));
    if (!seed) row.refuse(column, no_seed);
    seeds.push_back(*seed);
  };
  read_table(file,
             {{.name = "seed", .required = true, .aliases = {"seeds"}, .excused_by = {"world_seed"}},
              {.name = "world_seed"}},
             {}, read, {.format = format});
  return seeds;
}

}  // namespace

std::vector<i64> read_seed_list(const InputFile& file, const TableFormat& format) {
  std::optional<std::vector<i64>> listed = seeds_by_line(decode_text(file, format), file.name);
  std::vector<i64> seeds = listed ? std::move(*listed) : seeds_in_table(file, format);
  if (seeds.empty()) throw InputError(fmt::format("{} has no seed; put one on each line", file.name));
  std::sort(seeds.begin(), seeds.end());
  seeds.erase(std::unique(seeds.begin(), seeds.end()), seeds.end());
  return seeds;
}

}  // namespace furrow::jobs::slime
