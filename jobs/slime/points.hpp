// A pair's even chunks, as points on the circle.
//
// A chunk's point is ((middle + offset) ^ scramble) * stride + a constant. Since u ^ s is u + s - 2 (u & s),
// and what all points have in common only turns the circle, that is a constant less 2 stride ((middle +
// offset) & scramble).
#pragma once

#include "slime/pair.hpp"
#include "slime/warp.hpp"

namespace furrow::jobs::slime {

/// Bit 15 of the scramble is clear, and bit 16 moves a point by a 25th of a turn. So the four middles that
/// share their low 15 bits have nearly the same points, and are ruled out together: they are a family.
inline constexpr u32 family_bits = 15;
inline constexpr u32 families = 1U << family_bits;
inline constexpr u32 family_size = middles / families;
inline constexpr u32 family_scramble = middle_scramble % families;
inline constexpr u32 family_spread = 2 * middle_stride * (middle_scramble - family_scramble);

/// A point is kept in one word: its constant's top bits, and its offset's low 17. That makes it this far out
/// at most, either way.
inline constexpr u32 point_error = 2 * middles;

/// `moved` is a point's word plus the middle.
FURROW_INLINE u32 place_of(u32 moved, u32 mask) { return moved - 2 * middle_stride * (moved & mask); }

struct Points {
  static constexpr u32 block_families = 128;
  static constexpr u32 blocks = families / block_families;

  /// In the order in which their offsets plus a rising family pass 2^15. One more can be read.
  alignas(16) Array<u32, farm_chunks + 1> words;
  /// How many have passed it by the middle of each block of families.
  Array<unsigned char, blocks> passed;

  [[nodiscard]] FURROW_INLINE u32 word(u32 index) const { return words.items[index]; }

  /// All the members call it together. `cells` is farm_cells.
  FURROW_INLINE void find(Pair pair, Position centre, const Cell* cells) {
    constexpr int own_chunks = farm_chunks / Warp::size;
    Array<u32, own_chunks> own_words;
    Array<u32, own_chunks> keys;
    FURROW_UNROLL_ON_GPU
    for (int own = 0; own < own_chunks; ++own) {
      const u32 chunk = Warp::member() + static_cast<u32>(own) * Warp::size;
      const u64 sum = pair.low() + chunk_term(centre.x + cells[chunk].dx, centre.z + cells[chunk].dz);
      const auto offset = static_cast<u32>(sum >> low_bits);
      const u32 constant = point_of(low_state(sum)) + (offset + middle_scramble) * middle_stride;
      own_words[own] = constant / middles * middles + offset % middles;
      keys[own] = (is_even(low_state(sum)) ? families_to_pass(offset) : families) << 8 | chunk;
      words.items[chunk] = keys[own];
    }
    meet();
    Array<u32, own_chunks> places{};
    for (u32 other = 0; other < farm_chunks; ++other) {
      const u32 key = word(other);
      FURROW_UNROLL_ON_GPU
      for (int own = 0; own < own_chunks; ++own) places[own] += key < keys[own] ? 1 : 0;
    }
    meet();
    FURROW_UNROLL_ON_GPU
    for (int own = 0; own < own_chunks; ++own) words.items[places[own]] = own_words[own];
    if (Warp::member() == 0) words[farm_chunks] = 0;
    meet();
    for (u32 block = Warp::member(); block < blocks; block += Warp::size) {
      u32 count = 0;
      for (u32 step = 128; step > 0; step /= 2) {
        if (count + step <= pair.even_chunks() &&
            families_to_pass(word(count + step - 1)) < block * block_families + block_families / 2)
          count += step;
      }
      passed.items[block] = static_cast<unsigned char>(count);
    }
    meet();
  }

 private:
  FURROW_INLINE static u32 families_to_pass(u32 offset) { return ~offset % families; }
};

}  // namespace furrow::jobs::slime
