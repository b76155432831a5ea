// What the words of a Monte Carlo tally mean. Each is a sum of integers that depend on a unit alone, so
// tallies add and subtract exactly, in any order.
#pragma once

#include "furrow/kernel.hpp"

namespace furrow::detail {

/// A word holds so many bits of a real number, which leaves it room for 2^47 terms.
inline constexpr int limb_bits = 16;

/// A sum of any finite doubles, with no rounding. Word k counts units of 2^(16 k - 1075).
struct ExactSum {
  static constexpr int lowest_exponent = -1075;
  static constexpr u64 words = 2048 / limb_bits + 4;

  FURROW_INLINE static void add(double term, SharedTally tally) {
    if (term == 0) return;
    const u64 bits = bits_as<u64>(term);
    const u64 exponent = bits >> 52 & 0x7ff;
    const u64 fraction = bits << 12 >> 12;
    const u64 digits = exponent == 0 ? 2 * fraction : fraction | u64{1} << 52;
    const u64 shift = exponent % limb_bits;
    FURROW_UNROLL
    for (u64 limb = 0; limb < 5; ++limb) {
      const u64 part = (limb == 0 ? digits << shift : digits >> (limb * limb_bits - shift - 1) >> 1) & 0xffff;
      tally.add(exponent / limb_bits + limb, term < 0 ? -part : part);
    }
  }
};

/// The start of the tally. It comes in copies, so that a GPU's threads do not all wait for one word.
struct MeanTally {
  static constexpr u64 samples = 0;

  FURROW_INLINE static constexpr u64 sum(u64 value) { return 1 + 2 * value * ExactSum::words; }
  FURROW_INLINE static constexpr u64 squares(u64 value) { return sum(value) + ExactSum::words; }
  FURROW_INLINE static constexpr u64 copy_words(u64 values) { return sum(values); }
};

/// A sum in few words, of terms that are each rounded to their top `Kept` limbs. Limb k counts units of
/// 2^(16 k + Lowest). A smaller term counts as one unit, so that a reader can tell it from none.
template <int Lowest, int Limbs, int Kept>
struct RoundedSum {
  static constexpr int lowest_exponent = Lowest;
  static constexpr u32 limbs = Limbs;

  /// False of a NaN too.
  FURROW_INLINE static bool holds(double term) { return exponent_of(term) < Lowest + Limbs * limb_bits; }

  /// Calls add(limb, amount) for the limbs of the term's size that are not 0. No amount is over 2^16.
  template <class Add>
  FURROW_INLINE static void split(double term, const Add& add) {
    const int exponent = exponent_of(term);
    const int first = greater((exponent - Lowest) / limb_bits - (Kept - 1), 0);
    const int dropped = lesser(Lowest + first * limb_bits - (exponent - 52), 63);
    u64 digits = (((bits_as<u64>(term) << 12 >> 12 | u64{1} << 52) >> (dropped - 1)) + 1) / 2;
    if (digits == 0 && term != 0) digits = 1;
    FURROW_UNROLL
    for (int limb = 0; limb < Kept; ++limb, digits >>= limb_bits) {
      const auto amount = static_cast<u32>(limb + 1 < Kept ? digits & 0xffff : digits);
      if (amount != 0) add(static_cast<u32>(first + limb), amount);
    }
  }

 private:
  FURROW_INLINE static int exponent_of(double term) {
    return static_cast<int>(bits_as<u64>(term) >> 52 & 0x7ff) - 1023;
  }
};

/// Rows of a word for each bin. Row 0 counts the samples that gave the bin a total of just 1. The other
/// totals are in the rows of Sums, and their squares in those of Squares.
template <bool Weighted>
struct HistogramTally {
  using Sums = RoundedSum<Weighted ? -160 : 0, Weighted ? 14 : 3, 3>;
  using Squares = RoundedSum<Weighted ? -288 : 0, Weighted ? 26 : 6, 3>;
  static constexpr u32 first_sum = 1;
  static constexpr u32 first_square = first_sum + Sums::limbs;
  static constexpr u32 rows = first_square + Squares::limbs;
};

/// A value is rounded to ten significant bits, which is within 0.1%. Its sign and exponent are then its
/// octave, and the other nine bits its bin. Each limb of the weights has a row for each octave.
///
/// The tally starts with the total of every row. The rows' bins follow, but for fewer octaves than doubles
/// have: they share slots in a circle, so that values of any size fit if their span does. The totals show
/// where two have met.
template <bool Weighted>
struct QuantileTally {
  using Weights = RoundedSum<-96, 8, 2>;
  static constexpr u32 limbs = Weighted ? Weights::limbs : 1;
  static constexpr u32 all_octaves = 4096;
  static constexpr u32 exponents = all_octaves / 2;
  static constexpr u32 bins = 512;
  static constexpr u32 rows = limbs * all_octaves;

  /// octave * bins + bin.
  FURROW_INLINE static u32 key_of(double x) {
    return (static_cast<u32>(bits_as<u64>(x) >> 32) + 0x400) >> 11;
  }
  FURROW_INLINE static double value_of(u32 key) { return bits_as<double>(u64{key} << 43); }

  /// Zero, with the subnormals, and infinity have only their totals.
  FURROW_INLINE static bool has_bins(u32 row) { return (row + 1) % exponents > 1; }

  /// `octaves` is a power of two. Negative values are half the circle away from the positive ones.
  FURROW_INLINE static u32 slot_of(u32 row, u32 octaves) {
    return (row % exponents + row / exponents % 2 * (octaves / 2)) & (octaves - 1);
  }
  FURROW_INLINE static u32 first_bin(u32 row, u32 octaves) {
    return rows + (row / all_octaves * octaves + slot_of(row, octaves)) * bins;
  }
  FURROW_INLINE static u32 words(u32 octaves) { return rows + limbs * octaves * bins; }
};

}  // namespace furrow::detail
