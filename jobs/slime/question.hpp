// The slime job's options, read and checked.
#pragma once

#include <optional>

#include "slime/cells.hpp"

namespace furrow::jobs::slime {

struct Question {
  enum class Kind { solve, scan, place, farm };

  /// Throws InputError.
  explicit Question(Options& options);

  Kind kind = Kind::solve;
  Cells cells;  ///< None for a farm.
  bool from_notes;
  u32 tolerance = 0;
  Area area{};
  u64 max_results;

  // Among seeds.
  Window window{};
  bool full_seeds = false;

  // In one world.
  std::optional<i64> world_seed;
  u32 min_count = 0;

  /// `on_device` is where that device has the cells.
  [[nodiscard]] Pattern pattern(const Cell* on_device) const {
    return {on_device, static_cast<u32>(cells.cells.size()), cells.slime_cells, tolerance};
  }
};

std::vector<Option> question_options();

}  // namespace furrow::jobs::slime
