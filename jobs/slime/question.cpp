#include "slime/question.hpp"

#include <spdlog/fmt/fmt.h>

#include <algorithm>

#include "furrow/error.hpp"
#include "furrow/hash.hpp"
#include "slime/circle.hpp"
#include "slime/seed_list.hpp"
#include "slime/world_seeds.hpp"

namespace furrow::jobs::slime {
namespace {

constexpr u64 most_results = 10'000'000;
/// With --world-seed, the area reaches this far from 0, 0 unless another is given.
constexpr i64 homeland = 1000;
/// The same for farms in many worlds: 10,000 blocks.
constexpr i64 near_spawn = 625;
/// Below it, a rich pair has millions of farms.
constexpr i64 least_count_of_pairs = 45;
constexpr u64 most_effort = 1'000'000'000;
/// Their ranking is made again whenever the run starts, and takes a GPU minutes.
constexpr u64 most_ranked_centres = u64{1} << 32;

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
Area area_in(Options& options, const Cells& cells, i64 reach, bool in_blocks) {
  const std::vector<i64> ends =
      options.has("area") ? chunks_in(options, "area", in_blocks) : std::vector{-reach, -reach, reach, reach};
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

Question::Kind kind_of(Options& options) {
  using Kind = Question::Kind;
  for (const char* name : {"seeds", "effort"}) {
    if (options.has(name) && !options.has("min-count") && !options.has("max-count"))
      throw InputError(fmt::format("--{} is for farms; add --min-count K, such as 50", name));
  }
  if (options.has("world-seed"))
    return options.has("min-count") || options.has("max-count") ? Kind::farm : Kind::place;
  if (options.has("max-count")) throw InputError("--max-count searches one world; name it with --world-seed");
  if (!options.has("min-count"))
    return options.choice("method", {"solve", "scan"}) == "solve" ? Kind::solve : Kind::scan;
  if (options.has("start") && !options.has("count"))
    options.refuse("start", "needs --count N with --min-count: each of those seeds is tried");
  if (options.has("count") && options.has("effort"))
    options.refuse("effort", "is for a search of all seeds; leave out either it or --count");
  return options.has("seeds") || options.has("count") ? Kind::farm : Kind::pairs;
}

std::vector<i64> seeds_in(Options& options, const TableFormat& format) {
  std::vector<i64> seeds = read_seed_list(options.file("seeds"), format);
  Hash hash;
  for (const i64 seed : seeds) hash.add(static_cast<u64>(seed));
  options.set_input_hash("seeds", hash.value());
  return seeds;
}

u64 effort_in(Options& options, const Question& question) {
  if (question.count_limit < least_count_of_pairs) {
    options.refuse(
        "min-count",
        fmt::format("is too low for a search of all seeds, which needs {} or more; try 60. Or name "
                    "the worlds, with --world-seed, --seeds, or --start and --count",
                    least_count_of_pairs));
  }
  if (question.area.positions() > most_ranked_centres)
    options.refuse("area", "has over 2^32 centres, too many to rank for a search of all seeds; split it");
  return lesser(options.count("effort", 1, most_effort), question.area.positions() * lows);
}

}  // namespace

Question::Question(Options& options) : max_results(options.count("max-results", 0, most_results)) {
  kind = kind_of(options);
  if (options.has("world-seed")) {
    const std::string typed = options.text("world-seed");
    world_seed = typed_seed(typed);
    if (!world_seed) options.refuse("world-seed", "is empty, or is not UTF-8 text");
    if (!typed_number(typed)) hashed_text = typed;
    options.set("world-seed", std::to_string(*world_seed));
  } else if (seeks_farms()) {
    if (options.has("count")) window = {options.seed("start"), options.count("count", 1, seed_space)};
  } else {
    window.start = options.seed("start") & seed_mask;
    window.count = options.has("count") ? options.count("count", 1, seed_space)
                                        : (kind == Kind::scan ? u64{1} << 32 : seed_space);
    options.set("start", window.start);
    options.set("count", window.count);
    full_seeds = options.flag("full-seeds");
  }

  const bool in_blocks = options.flag("blocks");
  const TableFormat format = table_format(options);
  if (options.has("seeds")) seeds = seeds_in(options, format);
  if (options.has("observations")) {
    Notes read = read_notes(options, format, in_blocks);
    cells = std::move(read.cells);
    notes = std::move(read.by_chunk);
    notes_in_blocks = read.in_blocks;
    area = {read.corner, 1, 1};
  } else {
    if (in_blocks) options.set("blocks", false);  // The position is stored in chunks.
    if (!seeks_farms()) cells = read_pattern(options, format);
    if (options.has("area") || ((world_seed || seeks_farms()) && !options.has("x") && !options.has("z"))) {
      area = area_in(options, cells, world_seed ? homeland : near_spawn, in_blocks);
    } else {
      area = {{coordinate_in(options, "x", cells.width, in_blocks),
               coordinate_in(options, "z", cells.height, in_blocks)},
              1,
              1};
      if (options.has("x") != options.has("z"))
        options.refuse(options.has("x") ? "x" : "z", "is half a position; give both --x and --z, or --area");
    }
  }

  if (seeks_farms()) {
    fewest = options.has("max-count");
    count_limit = static_cast<u32>(options.integer(fewest ? "max-count" : "min-count", 0, farm_chunks));
    if (kind == Kind::pairs) effort = effort_in(options, *this);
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
      {.name = "start",
       .placeholder = "SEED",
       .help = "First seed; for a pattern, its low 48 bits count",
       .fallback = "0"},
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
       .excludes = {"method", "start", "count", "full-seeds", "seeds", "effort"}},
      {.name = "min-count",
       .placeholder = "K",
       .help = "Seek farms, there or among seeds: centres with K of their 192 chunks slime",
       .excludes = {"n", "pattern", "pattern-file", "observations", "tolerate", "method", "full-seeds"}},
      {.name = "max-count",
       .placeholder = "K",
       .help = "Or, in one world, the centres with K at most, the fewest first",
       .excludes = {"n", "pattern", "pattern-file", "observations", "tolerate", "min-count"}},
      {.name = "effort",
       .placeholder = "N",
       .help = "For farms of all seeds: search the N richest pairs of low bits and centre",
       .fallback = "1e6",
       .role = Role::size},
      {.name = "seeds",
       .placeholder = "FILE",
       .help = "Or seek farms in each of these seeds, one on each line",
       .kind = Kind::file,
       .excludes = {"start", "count", "effort"}},
      {.name = "max-results",
       .placeholder = "K",
       .help = "List the first K matches; all are counted",
       .fallback = "100000"},
  };
  for (Option& option : table_options()) options.push_back(std::move(option));
  return options;
}

}  // namespace furrow::jobs::slime
