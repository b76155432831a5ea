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

/// The inverse of an odd number mod 2^64. Each of Newton's steps doubles the bits that are right.
constexpr u64 inverse_of(u64 odd) {
  u64 inverse = odd;
  for (int bits = 3; bits < 64; bits *= 2) inverse *= 2 - odd * inverse;
  return inverse;
}

inline constexpr u64 inverse_multiplier = inverse_of(multiplier);
inline constexpr auto inverse_of_5 = static_cast<u32>(inverse_of(5));

FURROW_INLINE i64 as_java_int(u32 bits) { return static_cast<i32>(bits); }

/// What a chunk's x and z add to the seed. All but one of the products wrap as Java's 32-bit int.
FURROW_INLINE u64 x_term(i64 chunk_x) {
  const auto x = static_cast<u32>(chunk_x);
  return static_cast<u64>(as_java_int(x * x * 0x4c1906) + as_java_int(x * 0x5ac0db));
}

FURROW_INLINE u64 z_term(i64 chunk_z) {
  const auto z = static_cast<u32>(chunk_z);
  return static_cast<u64>(as_java_int(z * z) * 0x4307a7 + as_java_int(z * 0x5f24f));
}

FURROW_INLINE u64 chunk_term(i64 x, i64 z) { return x_term(x) + z_term(z); }

FURROW_INLINE u64 next_state(u64 state) { return (state * multiplier + increment) & seed_mask; }
FURROW_INLINE u64 previous_state(u64 state) { return (state - increment) * inverse_multiplier & seed_mask; }
FURROW_INLINE u64 first_state(u64 seed, u64 term) { return next_state((seed + term) ^ scramble); }
FURROW_INLINE u32 drawn_from(u64 state) { return static_cast<u32>(state >> 17); }

FURROW_INLINE bool ends_as_slime(u64 state) {
  while (drawn_from(state) >= first_redraw) state = next_state(state);
  return drawn_from(state) % 10 == 0;
}

FURROW_INLINE bool is_slime(u64 seed, u64 term) { return ends_as_slime(first_state(seed, term)); }

/// The rule on the top 32 bits of a first state, without branches. They are twice the drawn number and one
/// more bit.
struct TopBits {
  /// With the state 16 bits higher, 64-bit overflow does the reduction mod 2^48.
  static constexpr u64 shifted_multiplier = multiplier << 16;
  static constexpr u64 shifted_increment = increment << 16;

  u32 bits;

  [[nodiscard]] FURROW_INLINE u32 draws_again() const { return bits >= 2 * first_redraw ? 1 : 0; }

  /// A multiple of 20, times the inverse of 5 and rotated by two bits, is its quotient. All else comes out
  /// larger.
  [[nodiscard]] FURROW_INLINE u32 draws_slime() const {
    const u32 fifth = (bits & ~1U) * inverse_of_5;
    return (fifth >> 2 | fifth << 30) <= ~0U / 20 ? 1 : 0;
  }
};

}  // namespace furrow::jobs::slime
