#include "input/parts.hpp"

#include "furrow/parallel.hpp"

namespace furrow {
namespace {

constexpr std::size_t part_bytes = 1 << 17;
/// A table that is too long is refused after no more than this many parts too many.
constexpr std::size_t parts_at_once = 512;

/// The rows that start in a stretch of the text.
struct Stretch {
  std::size_t begin = 0;
  std::size_t limit = 0;
  std::size_t end = 0;  ///< Of its last row, which may pass the limit.
  u64 rows = 0;
  u64 lines = 0;
};

}  // namespace

// A part is guessed to start after a line end. Where that lay within quotes, the part before shows it by
// ending elsewhere, and the part is walked again from there.
Parts cut_into_parts(const CsvCursor& start, const std::function<bool(CsvCursor&)>& next, u64 most_rows) {
  const std::string_view text = start.rest();
  const auto cursor_for = [&](const Stretch& stretch, u64 first_line) {
    return CsvCursor(text.substr(stretch.begin), start.separator(), first_line,
                     stretch.limit - lesser(stretch.limit, stretch.begin));
  };
  const auto walk = [&](std::size_t begin, std::size_t limit) {
    Stretch stretch{begin, limit};
    CsvCursor cursor = cursor_for(stretch, 0);
    while (next(cursor)) ++stretch.rows;
    stretch.end = text.size() - cursor.rest().size();
    stretch.lines = cursor.next_line();
    return stretch;
  };

  Parts cut;
  u64 line = start.next_line();
  for (std::size_t at = 0; at < text.size() && cut.rows <= most_rows;) {
    const std::size_t first = at;
    std::vector<Stretch> guesses(lesser(parts_at_once, (text.size() - first - 1) / part_bytes + 1));
    const auto guess = [&](u64 place, u64 /*end*/) {
      const std::size_t from = first + place * part_bytes;
      const std::size_t limit = lesser(text.size(), from + part_bytes);
      const std::size_t line_end = place == 0 ? 0 : text.substr(0, limit).find('\n', from - 1);
      guesses[place] = walk(place == 0 ? from : lesser(line_end, limit - 1) + 1, limit);
    };
    for_each_block(guesses.size(), guess, 1);
    for (Stretch stretch : guesses) {
      if (stretch.begin != at) stretch = walk(at, stretch.limit);
      if (stretch.rows > 0) cut.parts.push_back({cursor_for(stretch, line), cut.rows});
      cut.rows += stretch.rows;
      line += stretch.lines;
      at = stretch.end;
    }
  }
  return cut;
}

}  // namespace furrow
