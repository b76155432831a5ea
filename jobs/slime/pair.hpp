// A seed's low 18 bits and a centre. They decide which of the farm's chunks are even, and only those can be
// slime. docs/farms.md has the method.
#pragma once

#include "slime/circle.hpp"
#include "slime/farm.hpp"

namespace furrow::jobs::slime {

FURROW_INLINE u64 low_state(u64 sum) { return next_state((sum ^ scramble) % lows); }

/// Pairs sort by this one word: the richest first, then by low bits, x and z.
struct Pair {
  static constexpr u32 centre_bits = 38;
  static constexpr u32 rank_shift = centre_bits + low_bits;

  u64 word;

  /// `centre` is its number in the area.
  FURROW_INLINE static Pair of(u32 even_chunks, u32 low, u64 centre) {
    return {u64{farm_chunks - even_chunks} << rank_shift | u64{low} << centre_bits | centre};
  }

  [[nodiscard]] FURROW_INLINE u32 even_chunks() const {
    return farm_chunks - static_cast<u32>(word >> rank_shift);
  }
  [[nodiscard]] FURROW_INLINE u32 low() const { return static_cast<u32>(word >> centre_bits) % lows; }
  [[nodiscard]] FURROW_INLINE u64 centre() const { return word % (u64{1} << centre_bits); }
};

inline u32 even_chunks_around(u32 low, Position centre) {
  u32 count = 0;
  for (const Cell cell : farm_cells.items)
    count += is_even(low_state(low + chunk_term(centre.x + cell.dx, centre.z + cell.dz))) ? 1 : 0;
  return count;
}

}  // namespace furrow::jobs::slime
