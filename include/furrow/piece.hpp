// How a launch lists its units.
#pragma once

#include "furrow/kernel.hpp"

namespace furrow {

/// Neighbouring units of one group.
struct Piece {
  Unit first;
  u64 units;
  u64 units_before;  ///< In the launch's earlier pieces.
  u64 words_before;  ///< In their tallies, so this piece's is that far into Launch::tallies.
};

namespace detail {

struct PlacedUnit {
  Unit unit;
  u32 words_before;  ///< Its piece's. No two pieces have the same.
};

/// The unit that has `before` others ahead of it in the launch.
template <class AnyLaunch>
FURROW_INLINE PlacedUnit unit_at(u64 before, const AnyLaunch& launch) {
  u32 place = 0;
  for (auto candidates = static_cast<u32>(launch.piece_count); candidates > 1;) {
    const u32 half = candidates / 2;
    if (launch.device_pieces[place + half].units_before <= before) place += half;
    candidates -= half;
  }
  const Piece piece = place == 0 ? launch.first_piece : launch.device_pieces[place];
  return {{piece.first.group, piece.first.index + (before - piece.units_before)},
          static_cast<u32>(piece.words_before)};
}

}  // namespace detail
}  // namespace furrow
