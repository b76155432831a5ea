#include <spdlog/fmt/fmt.h>

#include <cmath>
#include <map>
#include <set>

#include "furrow/error.hpp"
#include "furrow/hash.hpp"
#include "furrow/table.hpp"
#include "slime/cells.hpp"

namespace furrow::jobs::slime {
namespace {

constexpr std::size_t most_notes = 10'000;

i64 chunk_in(const Row& row, std::string_view column, bool in_blocks) {
  const double number = row.number(column);
  const i64 edge = world_edge * (in_blocks ? chunk_blocks : 1);
  if (std::fabs(number) > static_cast<double>(edge)) {
    row.refuse(column, fmt::format("is outside the world, which ends at ±{} {}", edge,
                                   in_blocks ? "blocks" : "chunks; for block coordinates, add --blocks"));
  }
  const auto whole = static_cast<i64>(std::floor(number));
  if (!in_blocks && static_cast<double>(whole) != number)
    row.refuse(column, "is not a whole chunk; for block coordinates, add --blocks");
  return in_blocks ? chunk_of(whole) : whole;
}

bool is_slime_in(const Row& row) {
  static const std::set<std::string> yes = {"1", "1.0", "yes", "y", "true", "t", "slime", "s", "#"};
  static const std::set<std::string> no = {"0", "0.0", "no", "n", "false", "f", "not-slime", "."};
  const std::string word = row.keyword("slime");
  if (!yes.contains(word) && !no.contains(word)) row.refuse("slime", "is neither 1 nor 0, nor yes or no");
  return yes.contains(word);
}

}  // namespace

Notes read_notes(Options& options, bool in_blocks) {
  struct Note {
    bool slime;
    u64 line;
  };
  const InputFile& file = options.file("observations");
  const std::string unit = in_blocks ? "block_" : "chunk_";
  const std::vector<Column> columns = {
      {.name = "x", .required = true, .numeric = true, .aliases = {unit + "x"}},
      {.name = "z", .required = true, .numeric = true, .aliases = {unit + "z"}},
      {.name = "slime", .required = true, .aliases = {"is_slime", "slime?"}}};
  std::map<std::pair<i64, i64>, Note> chunks;
  read_table(file, columns, {}, [&](const Row& row) {
    const std::pair chunk(chunk_in(row, "x", in_blocks), chunk_in(row, "z", in_blocks));
    const Note& first = chunks.emplace(chunk, Note{is_slime_in(row), row.line()}).first->second;
    if (first.slime != is_slime_in(row)) {
      row.refuse("slime", fmt::format("contradicts line {}, which is also about the chunk {}, {}", first.line,
                                      chunk.first, chunk.second));
    }
    if (chunks.size() > most_notes)
      throw InputError(fmt::format("{} has more than {} chunks", file.name, most_notes));
  });

  Notes notes{{}, {chunks.begin()->first.first, world_edge}};
  for (const auto& [chunk, note] : chunks) notes.corner.z = lesser(notes.corner.z, chunk.second);
  Hash hash;
  for (const auto& [chunk, note] : chunks) {
    const Cell cell{static_cast<i32>(chunk.first - notes.corner.x),
                    static_cast<i32>(chunk.second - notes.corner.z)};
    notes.cells.add(cell, note.slime);
    notes.cells.width = greater<i64>(notes.cells.width, cell.dx + 1);
    notes.cells.height = greater<i64>(notes.cells.height, cell.dz + 1);
    hash.add(static_cast<u64>(chunk.first)).add(static_cast<u64>(chunk.second)).add(u64{note.slime});
  }
  options.set_input_hash("observations", hash.value());
  return notes;
}

}  // namespace furrow::jobs::slime
