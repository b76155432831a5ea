// The slime job's options, read and checked.
#pragma once

#include <optional>

#include "slime/cells.hpp"
#include "slime/farm.hpp"

namespace furrow::jobs::slime {

/// Where a pattern is sought among the seeds, unless the user says. 24 seeds have a 5 x 5 there.
inline constexpr Position default_position{51069, 419124};
inline constexpr i64 most_tolerated = 16;

struct Question {
  /// `farm` counts every centre in the worlds that are named. `pairs` seeks farms among all seeds.
  enum class Kind { solve, scan, place, farm, pairs };

  /// Throws InputError.
  explicit Question(Options& options);

  Kind kind = Kind::solve;
  Cells cells;         ///< None for a farm.
  NotesByChunk notes;  ///< Where the cells come from, if the player has noted them.
  bool notes_in_blocks = false;
  u32 tolerance = 0;
  Area area{};
  u64 max_results;

  // Among seeds.
  Window window{};  ///< Of farms, it keeps all 64 bits of its seeds.
  bool full_seeds = false;

  // In one world.
  std::optional<i64> world_seed;
  std::string hashed_text;  ///< What the user typed for it, if that was no number.

  // Of farms.
  u32 count_limit = 0;  ///< The least, or with `fewest` the most.
  bool fewest = false;
  std::vector<i64> seeds;  ///< A player's list, ascending.
  u64 effort = 0;          ///< No more than the area has pairs.

  [[nodiscard]] bool seeks_farms() const { return kind == Kind::farm || kind == Kind::pairs; }
  [[nodiscard]] bool has_window() const { return window.count > 0; }
  [[nodiscard]] FarmRecords farm_records() const { return {fewest, world_seed.has_value()}; }
  [[nodiscard]] Farm farm_in(const Record& match) const {
    return farm_records().farm_in(match, static_cast<u64>(world_seed.value_or(0)));
  }

  [[nodiscard]] bool from_notes() const { return !notes.empty(); }
  [[nodiscard]] bool seeks_seed_from_notes() const { return from_notes() && !world_seed; }

  /// The chunks that are not as the cells say, by x and then z.
  [[nodiscard]] std::vector<Position> wrong_chunks(u64 seed, Position at) const;

  /// `on_device` is where that device has the cells.
  [[nodiscard]] Pattern pattern(const Cell* on_device) const {
    return {on_device, static_cast<u32>(cells.cells.size()), cells.slime_cells, tolerance};
  }
};

std::vector<Option> question_options();

}  // namespace furrow::jobs::slime
