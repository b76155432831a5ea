// The slime job's options, read and checked.
#pragma once

#include <optional>

#include "slime/cells.hpp"

namespace furrow::jobs::slime {

/// Where a pattern is sought among the seeds, unless the user says. 24 seeds have a 5 x 5 there.
inline constexpr Position default_position{51069, 419124};
inline constexpr i64 most_tolerated = 16;

struct Question {
  enum class Kind { solve, scan, place, farm };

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
  Window window{};
  bool full_seeds = false;

  // In one world.
  std::optional<i64> world_seed;
  std::string hashed_text;  ///< What the user typed for it, if that was no number.
  u32 min_count = 0;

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
