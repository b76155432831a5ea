// Minecraft Java Edition's rule for slime chunks, written plainly.
#pragma once

#include "furrow/portable.hpp"

namespace furrow::jobs::slime {

inline constexpr u64 seed_space = u64{1} << 48;
inline constexpr u64 seed_mask = seed_space - 1;
inline constexpr i64 world_edge = 1'875'000;  // chunks
inline constexpr i64 chunk_blocks = 16;

// java.util.Random
inline constexpr u64 multiplier = 0x5DEECE66D;
inline constexpr u64 increment = 11;
/// The game's salt, 987234911, xor the multiplier, which Random.setSeed mixes in.
inline constexpr u64 scramble = 0x5E434E432;
/// nextInt(10) draws again from here up, so that its ten results are equally likely.
inline constexpr u32 first_redraw = 2147483640;

/// What a chunk's position adds to the seed. All but one of the products wrap as Java's 32-bit int.
FURROW_INLINE u64 chunk_term(i64 chunk_x, i64 chunk_z) {
  const auto x = static_cast<u32>(chunk_x);
  const auto z = static_cast<u32>(chunk_z);
  const auto as_int = [](u32 bits) { return i64{static_cast<i32>(bits)}; };
  return static_cast<u64>(as_int(x * x * 0x4c1906) + as_int(x * 0x5ac0db) + as_int(z * z) * 0x4307a7 +
                          as_int(z * 0x5f24f)) &
         seed_mask;
}

FURROW_INLINE bool is_slime(u64 seed, u64 term) {
  u64 state = (seed + term) ^ scramble;
  u32 drawn = 0;
  do {
    state = (state * multiplier + increment) & seed_mask;
    drawn = static_cast<u32>(state >> 17);
  } while (drawn >= first_redraw);
  return drawn % 10 == 0;
}

}  // namespace furrow::jobs::slime
