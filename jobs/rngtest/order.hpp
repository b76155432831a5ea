// The tests of order. Each sorts the raw words of a block into cells whose chances are known.
#pragma once

#include "common/counting.hpp"

namespace furrow::jobs::rngtest {

/// Each byte of each word, by its place and value.
struct SortBytes {
  static constexpr u32 cells = 4 * 256;
  const u32* words;

  FURROW_INLINE u32 operator()(u32 item) const {
    return item % 4 * 256 + (words[item / 4] >> (item % 4 * 8) & 255);
  }
};

/// The top six bits of two words: neighbours in one stream, or the same place in two.
struct SortPairs {
  static constexpr u32 cells = 64 * 64;
  const u32* left;
  const u32* right;
  u64 stride;

  FURROW_INLINE u32 operator()(u32 item) const {
    return left[item * stride] >> 26 << 6 | right[item * stride] >> 26;
  }
};

struct SortTriples {
  static constexpr u32 cells = 16 * 16 * 16;
  const u32* words;

  FURROW_INLINE u32 operator()(u32 item) const {
    const u32* triple = words + u64{3} * item;
    return triple[0] >> 28 << 8 | triple[1] >> 28 << 4 | triple[2] >> 28;
  }
};

/// From each word in the lowest sixteenth, the number of words before the next one. The last cell is for that
/// many or more.
struct SortGaps {
  static constexpr u32 cells = 64;
  static constexpr double chance = 1.0 / 16;
  const u32* words;

  FURROW_INLINE u32 operator()(u32 item) const {
    if (words[item] >> 28 != 0) return no_cell;
    u32 gap = 0;
    while (gap < cells - 1 && words[item + 1 + gap] >> 28 != 0) ++gap;
    return gap;
  }
};

/// The top bits of a word xor those of the word 1, 2, 4, ... or 2^18 later. Generators lay their lanes out at
/// such distances. The number of lags is odd, so that every lane meets every lag.
struct SortLags {
  static constexpr u32 lags = 19;
  static constexpr u32 cells_per_lag = 16;
  static constexpr u32 cells = lags * cells_per_lag;
  const u32* words;
  u32 count;

  FURROW_INLINE u32 operator()(u32 item) const {
    const u32 other = item + (1U << item % lags);
    return other < count ? item % lags * cells_per_lag + ((words[item] ^ words[other]) >> 28) : no_cell;
  }
};

/// Marsaglia's birthday spacings: how many of the distances between a party's sorted birthdays repeat.
struct Birthdays {
  static constexpr u32 party = 1024;
  static constexpr u32 day_bits = 28;
  /// The count's Poisson law is right to a thousandth, which many more parties would notice.
  static constexpr u64 most_parties = 4096;
  /// For each pair of spacings, (party - 1) / 2 days; and for each pair of birthdays, 1 / days.
  static constexpr double mean_repeats =
      party * (party - 1.0) / 2 * ((party - 1.0) / 2 + 1) / (1 << day_bits);
};

/// The days to the next birthday, round the year. Looking at all of them needs no sort.
struct SpaceBirthdays {
  const u32* words;
  u32* spacings;

  FURROW_INLINE void operator()(u64 guest) const {
    constexpr u32 shift = 32 - Birthdays::day_bits;
    const u32* party = words + guest / Birthdays::party * Birthdays::party;
    const u32 tomorrow = (words[guest] >> shift) + 1;
    u32 least = ~u32{0};
    for (u32 other = 0; other < Birthdays::party; ++other)
      least = lesser(least, ((party[other] >> shift) - tomorrow) << shift);
    spacings[guest] = least;
  }
};

/// Cell 1: an earlier guest has the same spacing.
struct SortSpacings {
  static constexpr u32 cells = 2;
  const u32* spacings;

  FURROW_INLINE u32 operator()(u32 guest) const {
    const u32* party = spacings + (guest - guest % Birthdays::party);
    u32 equal = 0;
    for (u32 other = 0; other < guest % Birthdays::party; ++other)
      equal |= party[other] == spacings[guest] ? 1U : 0U;
    return equal;
  }
};

/// A word from each 1,024th of a block, to look for in all the rest. That finds a copied stretch at any
/// distance.
struct Probes {
  static constexpr u32 count = 1024;
  /// Comparing costs as much as birthday spacings do, so it too ends early.
  static constexpr u64 most_words = u64{1} << 22;
  /// Two equal probes count twice, which the Poisson law bears only where they are few among the words.
  static constexpr u32 least_part = 64;
  u32 part_length;

  /// A hashed place in the part, so that interleaved lanes all get probes.
  [[nodiscard]] FURROW_INLINE u32 place(u32 part) const {
    return part * part_length + ((part + 1) * 0x9E3779B9 >> 16) % part_length;
  }
};

struct TakeProbes {
  const u32* words;
  Probes probes;
  u32* taken;

  FURROW_INLINE void operator()(u64 part) const { taken[part] = words[probes.place(static_cast<u32>(part))]; }
};

/// Cell 1: the word equals a probe other than itself.
struct SortRepeats {
  static constexpr u32 cells = 2;
  static constexpr double chance = Probes::count / 0x1p32;
  const u32* words;
  Probes probes;
  const u32* taken;

  FURROW_INLINE u32 operator()(u32 item) const {
    u32 equal = 0;
    for (u32 probe = 0; probe < Probes::count; ++probe) equal += taken[probe] == words[item] ? 1U : 0U;
    return equal > (probes.place(item / probes.part_length) == item ? 1U : 0U) ? 1 : 0;
  }
};

/// Where each test's cells lie in the tally.
struct OrderTally {
  static constexpr u64 bytes = 0;
  static constexpr u64 pairs = bytes + SortBytes::cells;
  static constexpr u64 triples = pairs + SortPairs::cells;
  static constexpr u64 gaps = triples + SortTriples::cells;
  static constexpr u64 lags = gaps + SortGaps::cells;
  static constexpr u64 spacings = lags + SortLags::cells;
  static constexpr u64 seeds = spacings + SortSpacings::cells;
  static constexpr u64 options = seeds + SortPairs::cells;
  static constexpr u64 repeats = options + SortPairs::cells;
  static constexpr u64 words = repeats + SortRepeats::cells;
};

}  // namespace furrow::jobs::rngtest
