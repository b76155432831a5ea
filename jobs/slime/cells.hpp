// The chunks that a user asks for: a drawn pattern, or notes from a world.
#pragma once

#include <map>
#include <vector>

#include "furrow/table.hpp"
#include "slime/search.hpp"

namespace furrow::jobs::slime {

inline constexpr i64 largest_side = 32;

struct Cells {
  std::vector<Cell> cells;  ///< The slime ones first.
  u32 slime_cells = 0;
  i64 width = 1;
  i64 height = 1;

  void add(Cell cell, bool slime) { cells.insert(slime ? cells.begin() + slime_cells++ : cells.end(), cell); }
};

/// From -n, --pattern or --pattern-file. Resolves them to --pattern.
Cells read_pattern(Options& options, const TableFormat& format);

/// What a line of the player's file says of a chunk.
struct Note {
  bool slime;
  u64 line;
  double x;  ///< As the file has it, in chunks or in blocks.
  double z;
};

using NotesByChunk = std::map<std::pair<i64, i64>, Note>;

struct Notes {
  Cells cells;
  Position corner;  ///< Of the rectangle around them.
  NotesByChunk by_chunk;
  bool in_blocks;
};

/// From --observations.
Notes read_notes(Options& options, const TableFormat& format, bool in_blocks);

/// A block's chunk.
inline i64 chunk_of(i64 block) { return block >> 4; }

}  // namespace furrow::jobs::slime
