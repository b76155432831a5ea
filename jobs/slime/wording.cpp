#include "slime/wording.hpp"

#include <spdlog/fmt/fmt.h>

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <boost/lexical_cast/try_lexical_convert.hpp>

#include "slime/circle.hpp"
#include "slime/world_seeds.hpp"

namespace furrow::jobs::slime {
namespace {

/// A larger pattern would fill the line.
constexpr i64 most_cells_drawn = 64;

std::string drawing_of(const Cells& cells) {
  const auto stride = static_cast<std::size_t>(cells.width + 1);
  std::string rows(stride * static_cast<std::size_t>(cells.height) - 1, '_');
  for (std::size_t at = stride - 1; at < rows.size(); at += stride) rows[at] = '/';
  for (u32 index = 0; index < cells.cells.size(); ++index) {
    const Cell cell = cells.cells[index];
    rows[static_cast<std::size_t>(cell.dz) * stride + static_cast<std::size_t>(cell.dx)] =
        index < cells.slime_cells ? 'S' : '.';
  }
  return rows;
}

std::string what_is_sought(const Question& question) {
  if (question.seeks_farms()) {
    return fmt::format("{} {} of their {} chunks slime",
                       question.fewest ? "places with at most" : "farms with at least", question.count_limit,
                       farm_chunks);
  }
  const Cells& cells = question.cells;
  const std::string kinds =
      fmt::format("{} slime and {} not", cells.slime_cells, cells.cells.size() - cells.slime_cells);
  const std::string wrong = question.tolerance == 0 ? "none" : fmt::format("up to {}", question.tolerance);
  if (question.from_notes())
    return fmt::format("{} ({}), {} of them wrong", counted(cells.cells.size(), "noted chunk"), kinds, wrong);
  const std::string drawing = cells.width * cells.height <= most_cells_drawn ? " " + drawing_of(cells) : "";
  return fmt::format("the {} x {} pattern{} ({}), {} of its chunks wrong", cells.width, cells.height, drawing,
                     kinds, wrong);
}

std::string span_between(Position first, u64 width, u64 height) {
  const Position last{first.x + static_cast<i64>(width) - 1, first.z + static_cast<i64>(height) - 1};
  return fmt::format("from {} to {}", chunk_and_block(first), chunk_and_block(last));
}

std::string where_it_is_sought(const Question& question) {
  const Area& area = question.area;
  if (question.from_notes()) {
    return fmt::format("{}; the notes are read as {} coordinates",
                       span_between(area.corner, static_cast<u64>(question.cells.width),
                                    static_cast<u64>(question.cells.height)),
                       question.notes_in_blocks ? "block" : "chunk");
  }
  const std::string_view point = question.seeks_farms() ? "centre" : "north-west corner";
  if (area.positions() > 1)
    return fmt::format("every {} {}", point, span_between(area.corner, area.width, area.height));
  return fmt::format("the {} at {}{}", point, chunk_and_block(area.corner),
                     is_at_default_position(question) ? ", which is the default" : "");
}

/// The number in "[123]", "123L", "1,234" or "−5", or the signed one with the bits of an unsigned one.
std::optional<i64> number_meant_by(std::string text) {
  for (const char* dash : {"\u2212", "\u2013", "\u2014", "\u2011"}) boost::replace_all(text, dash, "-");
  for (const char* space : {"\u00a0", "\u202f", "\u200b", "\ufeff"}) boost::replace_all(text, space, "");
  std::erase_if(text, boost::is_any_of(" ,_'\"[]()"));
  for (const std::string_view label : {"Seed:", "seed:"}) {
    if (text.starts_with(label)) text.erase(0, label.size());
  }
  boost::trim_right_if(text, boost::is_any_of("Ll."));
  if (const std::optional<i64> number = typed_number(text)) return number;
  u64 bits = 0;
  if (text.starts_with('-') || !boost::conversion::try_lexical_convert(text, bits)) return std::nullopt;
  return static_cast<i64>(bits);
}

std::string worlds_searched(const Question& question) {
  if (question.kind == Question::Kind::pairs) {
    return fmt::format(
        "2^30 seeds for each pair of low bits and centre: the richest {} of {}. This is no exhaustive search",
        question.effort, question.area.positions() * lows);
  }
  if (!question.seeds.empty()) return counted(question.seeds.size(), "listed seed");
  if (question.seeks_farms() && question.has_window())
    return fmt::format("{} from {}", counted(question.window.count, "seed"),
                       static_cast<i64>(question.window.start));
  if (!question.world_seed) {
    const Window& window = question.window;
    if (window.count == seed_space) return "all 2^48 seeds";
    return fmt::format("{} from {}, of the 2^48", counted(window.count, "seed"), window.start);
  }
  std::string text = fmt::format("the seed {}", *question.world_seed);
  if (question.hashed_text.empty()) return text;
  text += fmt::format(": \"{:.60}\" is no signed 64-bit number, so it is hashed as text, as the game does",
                      question.hashed_text);
  if (const std::optional<i64> meant = number_meant_by(question.hashed_text))
    text += fmt::format(". If you meant the number, give --world-seed {}", *meant);
  return text;
}

}  // namespace

std::string counted(u64 count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string chunk_and_block(Position chunk) {
  return fmt::format("chunk {}, {} (block {}, {})", chunk.x, chunk.z, chunk.x * chunk_blocks,
                     chunk.z * chunk_blocks);
}

std::string list_chunks(std::span<const Position> chunks) {
  std::string text;
  for (const Position chunk : chunks)
    text += fmt::format("{}({}, {})", text.empty() ? "" : " ", chunk.x, chunk.z);
  return text;
}

bool is_at_default_position(const Question& question) {
  const Area& area = question.area;
  return !question.world_seed && !question.from_notes() && !question.seeks_farms() && area.positions() == 1 &&
         area.corner.x == default_position.x && area.corner.z == default_position.z;
}

std::vector<std::vector<std::string>> describe(const Question& question) {
  return {{"seeking", what_is_sought(question)},
          {"where", where_it_is_sought(question)},
          {"worlds", worlds_searched(question)}};
}

}  // namespace furrow::jobs::slime
