#pragma once

#include <type_traits>

#include "slime/warp.hpp"

namespace furrow::jobs::slime {

inline constexpr int count_planes = 8;

/// A count of 8 bits for each bit of a Word, kept as 8 words so that all are added to at once.
template <class Word>
struct BitCounts {
  Array<Word, count_planes> planes{};

  /// Adds input(First) to input(First + 2^Level - 1), where each is a bit for each count.
  template <int Level, int First, class Input>
  FURROW_INLINE void add(const Input& input) {
    Word carry = compress<Level, First>(input);
    FURROW_UNROLL
    for (int plane = Level; plane < count_planes; ++plane) carry = add_to(plane, carry, 0);
  }

  FURROW_INLINE void add_to_all(u32 amount) {
    Word carry = 0;
    FURROW_UNROLL
    for (int plane = 0; plane < count_planes; ++plane) carry = add_to(plane, carry, spread(amount, plane));
  }

  [[nodiscard]] FURROW_INLINE Word at_least(u32 least) const {
    Word reached = ~Word{0};
    FURROW_UNROLL
    for (int plane = 0; plane < count_planes; ++plane)
      reached = majority(planes[plane], reached, ~spread(least, plane));
    return reached;
  }

  [[nodiscard]] FURROW_INLINE u32 count(u32 place) const {
    u32 count = 0;
    FURROW_UNROLL
    for (int plane = 0; plane < count_planes; ++plane)
      count |= static_cast<u32>(planes[plane] >> place & 1) << plane;
    return count;
  }

 private:
  FURROW_INLINE static Word spread(u32 number, int bit) { return 0 - Word{number >> bit & 1}; }
  FURROW_INLINE static Word majority(Word a, Word b, Word c) { return (a & b) | (c & (a | b)); }

  /// A full adder. Returns the carry.
  FURROW_INLINE Word add_to(int plane, Word a, Word b) {
    const Word carry = majority(planes[plane], a, b);
    planes[plane] ^= a ^ b;
    return carry;
  }

  /// Harley and Seal's tree: one full adder for each input. Returns the carry into plane Level.
  template <int Level, int First, class Input>
  FURROW_INLINE Word compress(const Input& input) {
    if constexpr (Level == 0) {
      return input(std::integral_constant<int, First>());
    } else {
      const Word left = compress<Level - 1, First>(input);
      return add_to(Level - 1, left, compress<Level - 1, First + (1 << (Level - 1))>(input));
    }
  }
};

/// Several, kept by plane, so that a CPU's vectors run along them.
template <int Size>
class ManyBitCounts {
 public:
  [[nodiscard]] FURROW_INLINE BitCounts<u32> at(int index) const {
    BitCounts<u32> own;
    FURROW_UNROLL
    for (int plane = 0; plane < count_planes; ++plane) own.planes[plane] = planes_[plane][index];
    return own;
  }

  /// Calls change(counts, index) for each.
  template <class Change>
  FURROW_INLINE void change(const Change& change) {
    FURROW_UNROLL_ON_GPU
    for (int index = 0; index < Size; ++index) {
      BitCounts<u32> own = at(index);
      change(own, index);
      FURROW_UNROLL
      for (int plane = 0; plane < count_planes; ++plane) planes_[plane][index] = own.planes[plane];
    }
  }

 private:
  Array<Array<u32, Size>, count_planes> planes_{};
};

}  // namespace furrow::jobs::slime
