// What is sought, in the form that kernels read.
#pragma once

#include "furrow/kernel.hpp"
#include "slime/rule.hpp"

namespace furrow::jobs::slime {

struct Position {
  i64 x;
  i64 z;
};

struct Area {
  Position corner;
  u64 width;
  u64 height;

  [[nodiscard]] FURROW_INLINE u64 positions() const { return width * height; }

  [[nodiscard]] bool contains(Position at) const {
    return static_cast<u64>(at.x - corner.x) < width && static_cast<u64>(at.z - corner.z) < height;
  }
  /// The inverse of `at`.
  [[nodiscard]] u64 number_of(Position at) const {
    return static_cast<u64>(at.x - corner.x) * height + static_cast<u64>(at.z - corner.z);
  }

  /// z runs fastest.
  [[nodiscard]] FURROW_INLINE Position at(u64 number) const {
    return {corner.x + static_cast<i64>(number / height), corner.z + static_cast<i64>(number % height)};
  }
};

/// A chunk that must be slime, or must not, relative to a position.
struct Cell {
  i32 dx;
  i32 dz;
};

struct Pattern {
  const Cell* cells;  ///< The slime cells come first.
  u32 size;
  u32 slime_cells;
  u32 tolerance;  ///< How many may be wrong.

  [[nodiscard]] FURROW_INLINE u64 term(Position at, u32 cell) const {
    return chunk_term(at.x + cells[cell].dx, at.z + cells[cell].dz);
  }

  /// `rule` says from a cell's first state whether it is slime.
  template <class Rule>
  [[nodiscard]] FURROW_INLINE bool fits_by(u64 seed, Position at, const Rule& rule) const {
    u32 wrong = 0;
    for (u32 cell = 0; cell < size; ++cell) {
      if (rule(first_state(seed, term(at, cell))) != (cell < slime_cells) && ++wrong > tolerance)
        return false;
    }
    return true;
  }

  [[nodiscard]] FURROW_INLINE bool fits(u64 seed, Position at) const {
    return fits_by(seed, at, [](u64 state) FURROW_INLINE_LAMBDA { return ends_as_slime(state); });
  }
};

/// `count` seeds from `start`, wrapping at 2^48.
struct Window {
  u64 start;
  u64 count;

  [[nodiscard]] FURROW_INLINE bool contains(u64 seed) const { return ((seed - start) & seed_mask) < count; }
};

/// Matches sort by `key`, then x, then z.
FURROW_INLINE Record match_record(u64 key, Position at) {
  return {key, static_cast<u64>(at.x + world_edge), static_cast<u64>(at.z + world_edge), 0};
}

inline Position position_in(const Record& match) {
  return {static_cast<i64>(match[1]) - world_edge, static_cast<i64>(match[2]) - world_edge};
}

}  // namespace furrow::jobs::slime
