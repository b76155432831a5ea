// The geometry behind the solver and the search for farms of all seeds.
//
// A seed is low (18 bits), middle (17) and top (13). Leaving out Java's re-draw, a cell is slime when its
// first state has bit 17 clear, which the low bits decide, and its point on a circle of 2^32 lies in the
// first fifth. The top bits turn the points of all cells by the same angle.
#pragma once

#include "slime/rule.hpp"

namespace furrow::jobs::slime {

inline constexpr u32 low_bits = 18;
inline constexpr u32 middle_bits = 17;
inline constexpr u32 top_shift = low_bits + middle_bits;
inline constexpr u32 lows = 1U << low_bits;
inline constexpr u32 middles = 1U << middle_bits;
inline constexpr u32 tops = 1U << 13;

/// A multiple of 5 below 2^30, times the inverse of 5, is its quotient. All else comes out larger.
inline constexpr u32 arc = 4 * (((1U << 30) - 1) / 5 + 1);

FURROW_INLINE bool is_even(u64 state) { return (state >> 17 & 1) == 0; }
FURROW_INLINE u32 point_of(u64 state) { return static_cast<u32>(state >> low_bits) * (4 * inverse_of_5); }

/// How far a point moves when the scrambled sum of seed and term grows by 2^18.
inline constexpr u32 middle_stride = static_cast<u32>(multiplier) * 4 * inverse_of_5;
inline constexpr auto middle_scramble = static_cast<u32>(scramble >> low_bits);

/// The top bits turn the circle by one of `tops` equal steps.
inline constexpr u32 step_shift = 19;
inline constexpr u32 steps_per_top = middle_stride / 4 % tops;
inline constexpr auto tops_per_step = static_cast<u32>(inverse_of(steps_per_top) % tops);

/// The steps until a point next enters or leaves the arc.
FURROW_INLINE u32 steps_to_cross(u32 point) {
  return (((point < arc ? arc : 0U) - point - 1) >> step_shift) + 1;
}

/// The four states that make Java draw again and share the low 18 bits of `state`.
inline constexpr u32 redraws_per_low = 4;
FURROW_INLINE u64 redraw_state(u64 state, u32 which) {
  return (u64{first_redraw} << 17) + (u64{which} << low_bits) + state % lows;
}

}  // namespace furrow::jobs::slime
