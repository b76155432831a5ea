#include <spdlog/fmt/fmt.h>

#include <cmath>

#include "furrow/error.hpp"
#include "furrow/hash.hpp"
#include "slime/cells.hpp"
#include "slime/note_files.hpp"

namespace furrow::jobs::slime {
namespace {

constexpr std::size_t most_notes = 10'000;

i64 chunk_at(double number, std::string_view column, bool in_blocks, const RefuseCell& refuse) {
  const i64 edge = world_edge * (in_blocks ? chunk_blocks : 1);
  if (std::fabs(number) > static_cast<double>(edge)) {
    refuse(column, fmt::format("is outside the world, which ends at ±{} {}", edge,
                               in_blocks ? "blocks" : "chunks; for block coordinates, add --blocks"));
  }
  const auto whole = static_cast<i64>(std::floor(number));
  if (!in_blocks && static_cast<double>(whole) != number)
    refuse(column, "is not a whole chunk; for block coordinates, add --blocks");
  return in_blocks ? chunk_of(whole) : whole;
}

}  // namespace

Notes read_notes(Options& options, const TableFormat& format, bool in_blocks) {
  const InputFile& file = options.file("observations");
  NotesByChunk chunks;
  read_note_file(file, format, in_blocks, [&](const Note& note, bool is_block, const RefuseCell& refuse) {
    in_blocks = is_block;
    const i64 x = chunk_at(note.x, "x", in_blocks, refuse);
    const i64 z = chunk_at(note.z, "z", in_blocks, refuse);
    const Note& first = chunks.emplace(std::pair(x, z), note).first->second;
    if (first.slime != note.slime)
      refuse("slime",
             fmt::format("contradicts line {}, which is also about the chunk {}, {}", first.line, x, z));
    if (chunks.size() > most_notes)
      throw InputError(fmt::format("{} has more than {} chunks", file.name, most_notes));
  });

  Notes notes{{}, {chunks.begin()->first.first, world_edge}, chunks, in_blocks};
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
