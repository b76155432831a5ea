#include "slime/question.hpp"

#include <spdlog/fmt/fmt.h>

#include <algorithm>

#include "furrow/error.hpp"
#include "slime/world_kernels.hpp"
#include "slime/world_seeds.hpp"

namespace furrow::jobs::slime {
namespace {

constexpr u64 most_results = 10'000'000;
/// With --world-seed, the area reaches this far from 0, 0 unless another is given.
constexpr i64 homeland = 1000;

std::vector<i64> chunks_in(Options& options, std::string_view name, bool in_blocks) {
  const i64 edge = world_edge * (in_blocks ? chunk_blocks : 1);
  std::vector<i64> chunks;
  for (const i64 number : options.integers(name)) {
    if (number < -edge || number > edge) {
      options.refuse(name, fmt::format("is outside the world, which ends at ±{} {}", edge,
                                       in_blocks ? "blocks" : "chunks; for block coordinates, add --blocks"));
    }
    chunks.push_back(in_blocks ? chunk_of(number) : number);
  }
  return chunks;
}

i64 coordinate_in(Options& options, std::string_view name, i64 extent, bool in_blocks) {
  const std::vector<i64> chunks = chunks_in(options, name, in_blocks && options.has(name));
  if (chunks.size() != 1) options.refuse(name, "is not one whole number");
  if (chunks[0] + extent - 1 > world_edge)
    options.refuse(
        name, fmt::format("puts part of the pattern outside the world, which ends at chunk {}", world_edge));
  options.set(name, chunks[0]);
  return chunks[0];
}

/// Positions where the pattern would cross the world's edge are left out.
Area area_in(Options& options, const Cells& cells, bool in_blocks) {
  const std::vector<i64> ends = options.has("area") ? chunks_in(options, "area", in_blocks)
                                                    : std::vector{-homeland, -homeland, homeland, homeland};
  if (ends.size() != 4) options.refuse("area", "is not four numbers: X0 Z0 X1 Z1");
  const Position first{lesser(ends[0], ends[2]), lesser(ends[1], ends[3])};
  const Position last{lesser(greater(ends[0], ends[2]), world_edge - cells.width + 1),
                      lesser(greater(ends[1], ends[3]), world_edge - cells.height + 1)};
  if (last.x < first.x || last.z < first.z)
    options.refuse("area", "puts part of the pattern outside the world at every position");
  options.set("area", std::vector{std::to_string(first.x), std::to_string(first.z), std::to_string(last.x),
                                  std::to_string(last.z)});
  return {first, static_cast<u64>(last.x - first.x + 1), static_cast<u64>(last.z - first.z + 1)};
}

}  // namespace

Question::Question(Options& options) : max_results(options.count("max-results", 0, most_results)) {
  if (options.has("world-seed")) {
    const std::string typed = options.text("world-seed");
    world_seed = typed_seed(typed);
    if (!world_seed) options.refuse("world-seed", "is empty, or is not UTF-8 text");
    if (!typed_number(typed)) hashed_text = typed;
    options.set("world-seed", std::to_string(*world_seed));
    kind = options.has("min-count") ? Kind::farm : Kind::place;
  } else if (options.has("min-count")) {
    throw InputError("--min-count searches one world; name it with --world-seed");
  } else {
    kind = options.choice("method", {"solve", "scan"}) == "solve" ? Kind::solve : Kind::scan;
    window.start = options.seed("start") & seed_mask;
    window.count = options.has("count") ? options.count("count", 1, seed_space)
                                        : (kind == Kind::scan ? u64{1} << 32 : seed_space);
    options.set("start", window.start);
    options.set("count", window.count);
    full_seeds = options.flag("full-seeds");
  }

  const bool in_blocks = options.flag("blocks");
  const TableFormat format = table_format(options);
  if (options.has("observations")) {
    Notes read = read_notes(options, format, in_blocks);
    cells = std::move(read.cells);
    notes = std::move(read.by_chunk);
    notes_in_blocks = read.in_blocks;
    area = {read.corner, 1, 1};
  } else {
    if (in_blocks) options.set("blocks", false);  // The position is stored in chunks.
    if (kind != Kind::farm) cells = read_pattern(options, format);
    if (options.has("area") || (world_seed && !options.has("x") && !options.has("z"))) {
      area = area_in(options, cells, in_blocks);
    } else {
      area = {{coordinate_in(options, "x", cells.width, in_blocks),
               coordinate_in(options, "z", cells.height, in_blocks)},
              1,
              1};
      if (options.has("x") != options.has("z"))
        options.refuse(options.has("x") ? "x" : "z", "is half a position; give both --x and --z, or --area");
    }
  }

  if (kind == Kind::farm) {
    min_count = static_cast<u32>(options.integer("min-count", 0, farm_chunks));
  } else {
    tolerance =
        static_cast<u32>(options.integer("tolerate", 0, lesser(most_tolerated, std::ssize(cells.cells) - 1)));
  }
}

std::vector<Position> Question::wrong_chunks(u64 seed, Position at) const {
  std::vector<Position> wrong;
  for (u32 index = 0; index < cells.cells.size(); ++index) {
    const Position chunk{at.x + cells.cells[index].dx, at.z + cells.cells[index].dz};
    if (is_slime(seed, chunk_term(chunk.x, chunk.z)) != (index < cells.slime_cells)) wrong.push_back(chunk);
  }
  std::sort(wrong.begin(), wrong.end(),
            [](Position a, Position b) { return std::pair(a.x, a.z) < std::pair(b.x, b.z); });
  return wrong;
}

std::vector<Option> question_options() {
  using Kind = Option::Kind;
  using Role = Option::Role;
  std::vector<Option> options = {
      {.name = "n",
       .letter = 'n',
       .placeholder = "N",
       .help = "Seek a square of N x N slime chunks",
       .fallback = "5",
       .role = Role::shorthand},
      {.name = "pattern",
       .placeholder = "P",
       .help = "Or these rows, joined by /: S is slime, . is not, _ is either",
       .excludes = {"n"}},
      {.name = "pattern-file",
       .placeholder = "FILE",
       .help = "Or the same, a row on each line",
       .kind = Kind::file,
       .role = Role::shorthand,
       .excludes = {"n", "pattern"}},
      {.name = "observations",
       .placeholder = "FILE",
       .help =
           "Or the chunks noted in a world: CSV with x, z and slime, or a slime chunk's x and z on each line",
       .kind = Kind::file,
       .excludes = {"n", "pattern", "pattern-file", "x", "z", "area"}},
      {.name = "tolerate", .placeholder = "K", .help = "Allow K wrong cells or notes", .fallback = "0"},
      {.name = "x",
       .placeholder = "X",
       .help = "Chunk x of the pattern's north-west corner",
       .fallback = std::to_string(default_position.x)},
      {.name = "z",
       .placeholder = "Z",
       .help = "Its chunk z",
       .fallback = std::to_string(default_position.z)},
      {.name = "area",
       .placeholder = "X0 Z0 X1 Z1",
       .help = "Or every corner in this rectangle, both ends included",
       .kind = Kind::list,
       .role = Role::size,
       .excludes = {"x", "z"}},
      {.name = "blocks",
       .help = "Coordinates are in blocks, not chunks",
       .kind = Kind::flag,
       .role = Role::reading},
      {.name = "method",
       .placeholder = "solve|scan",
       .help = "Solve for the seeds, or try each one",
       .fallback = "solve"},
      {.name = "start", .placeholder = "SEED", .help = "First seed; its low 48 bits count", .fallback = "0"},
      {.name = "count",
       .placeholder = "N",
       .help = "Seeds to cover, wrapping at 2^48 [2^48, or 2^32 for a scan]",
       .role = Role::size},
      {.name = "full-seeds",
       .help = "Add the 64-bit seeds that a world can have: typed, from text, or at random",
       .kind = Kind::flag},
      {.name = "world-seed",
       .placeholder = "S",
       .help = "Search this one world, a number or text, by default within 1000 chunks of 0, 0",
       .excludes = {"method", "start", "count", "full-seeds"}},
      {.name = "min-count",
       .placeholder = "K",
       .help = "There, seek farms: centres with K of their 192 chunks slime",
       .excludes = {"n", "pattern", "pattern-file", "observations", "tolerate"}},
      {.name = "max-results",
       .placeholder = "K",
       .help = "List the first K matches; all are counted",
       .fallback = "100000"},
  };
  for (Option& option : table_options()) options.push_back(std::move(option));
  return options;
}

}  // namespace furrow::jobs::slime
