// Searches within one world.
#pragma once

#include "slime/search.hpp"

namespace furrow::jobs::slime {

/// The positions that show a pattern.
struct PlaceKernel {
  static constexpr int tally_words = 1;  // matches
  static constexpr u64 positions_per_unit = 4096;

  Pattern pattern;
  Area area;
  u64 seed;

  FURROW_INLINE void operator()(Unit unit, u64* tally, const RecordSink& records) const {
    const u64 first = unit.index * positions_per_unit;
    Position at = area.at(first);
    for (u64 left = lesser<u64>(area.positions() - first, +positions_per_unit); left > 0; --left) {
      if (pattern.fits(seed, at)) {
        ++tally[0];
        records.emit(match_record(0, at));
      }
      if (++at.z == area.corner.z + static_cast<i64>(area.height)) at = {at.x + 1, area.corner.z};
    }
  }
};

/// Slimes spawn from 24 to 128 blocks from a player: in the chunks with 1 < dx² + dz² <= 64.
inline constexpr int farm_radius = 8;
inline constexpr u32 farm_chunks = 192;
FURROW_INLINE constexpr bool is_in_farm(i64 dx, i64 dz) {
  return dx * dx + dz * dz > 1 && dx * dx + dz * dz <= i64{farm_radius} * farm_radius;
}

/// 64 counts of 8 bits, kept as 8 words so that all are added to at once.
class BitCounts {
 public:
  /// Adds input(First) to input(First + 2^Level - 1), where each is a bit for each count.
  template <int Level, int First, class Input>
  FURROW_INLINE void add(const Input& input) {
    u64 carry = compress<Level, First>(input);
    FURROW_UNROLL
    for (int plane = Level; plane < planes; ++plane) carry = add_to(plane, carry, 0);
  }

  FURROW_INLINE void add_to_all(u32 amount) {
    u64 carry = 0;
    FURROW_UNROLL
    for (int plane = 0; plane < planes; ++plane) carry = add_to(plane, carry, spread(amount, plane));
  }

  [[nodiscard]] FURROW_INLINE u64 at_least(u32 least) const {
    u64 reached = ~u64{0};
    FURROW_UNROLL
    for (int plane = 0; plane < planes; ++plane)
      reached = majority(planes_[plane], reached, ~spread(least, plane));
    return reached;
  }

  [[nodiscard]] FURROW_INLINE u64 count(u32 place) const {
    u64 count = 0;
    FURROW_UNROLL
    for (int plane = 0; plane < planes; ++plane) count |= (planes_[plane] >> place & 1) << plane;
    return count;
  }

 private:
  static constexpr int planes = 8;

  FURROW_INLINE static u64 spread(u32 number, int bit) { return 0 - u64{number >> bit & 1}; }
  FURROW_INLINE static u64 majority(u64 a, u64 b, u64 c) { return (a & b) | (c & (a | b)); }

  /// A full adder. Returns the carry.
  FURROW_INLINE u64 add_to(int plane, u64 a, u64 b) {
    const u64 carry = majority(planes_[plane], a, b);
    planes_[plane] ^= a ^ b;
    return carry;
  }

  /// Harley and Seal's tree: one full adder for each input. Returns the carry into plane Level.
  template <int Level, int First, class Input>
  FURROW_INLINE u64 compress(const Input& input) {
    if constexpr (Level == 0) {
      return input(std::integral_constant<int, First>());
    } else {
      const u64 left = compress<Level - 1, First>(input);
      return add_to(Level - 1, left, compress<Level - 1, First + (1 << (Level - 1))>(input));
    }
  }

  Array<u64, planes> planes_{};
};

/// The centres with many slime chunks in reach. A unit walks down a strip of 64 chunks, a row in a word, and
/// keeps the counts of the 48 centres whose farms lie within it: at each row, one chunk enters and one leaves
/// each column.
struct FarmKernel {
  static constexpr int tally_words = 1;  // matches
  static constexpr u64 strip_centres = 64 - 2 * farm_radius;
  static constexpr u64 strip_rows = 512;
  /// A record's key is this less the count, so that the best come first.
  static constexpr u64 key_of_nothing = 255;

  Area area;
  u64 seed;
  u32 least;
  const u64* x_terms;  ///< From farm_radius left of the area, to the end of its last strip.

  [[nodiscard]] FURROW_INLINE u64 units_down() const { return blocks_for(area.height, strip_rows); }
  [[nodiscard]] u64 units_across() const { return blocks_for(area.width, strip_centres); }

  [[nodiscard]] FURROW_INLINE u64 slime_row(const u64* terms, i64 z) const {
    const u64 row_seed = seed + z_term(z);
    u32 highest = 0;
    const auto half_row = [&](const u64* half) FURROW_INLINE_LAMBDA {
      u32 bits = 0;
#ifdef __CUDA_ARCH__
#pragma unroll
#endif
      for (u32 column = 0; column < 32; ++column) {
        const TopBits top{
            static_cast<u32>((((row_seed + half[column]) ^ scramble) * TopBits::shifted_multiplier +
                              TopBits::shifted_increment) >>
                             32)};
        bits |= top.draws_slime() << column;
        highest = greater(highest, top.bits);
      }
      return u64{bits};
    };
    u64 row = half_row(terms) | half_row(terms + 32) << 32;
    if (TopBits{highest}.draws_again() == 0) return row;
    row = 0;
    for (u32 column = 0; column < 64; ++column)
      row |= u64{is_slime(row_seed, terms[column]) ? 1U : 0U} << column;
    return row;
  }

  /// How far a disc reaches up and down in the column dx.
  FURROW_INLINE static constexpr int reach(int radius, int dx) {
    int dz = radius;
    while (dx * dx + dz * dz > radius * radius) --dz;
    return dz;
  }

  FURROW_INLINE void operator()(Unit unit, u64* tally, const RecordSink& records) const {
    const u64 left = unit.index / units_down() * strip_centres;
    const u64 top = unit.index % units_down() * strip_rows;
    const u64 centres = (u64{1} << lesser<u64>(area.width - left, +strip_centres)) - 1;
    const auto rows = static_cast<i64>(lesser<u64>(area.height - top, +strip_rows));
    const u32 listed =
        greater(least, static_cast<u32>(key_of_nothing - lesser<u64>(records.cutoff[0], +key_of_nothing)));

    constexpr int disc_columns = 2 * farm_radius + 1;
    Array<u64, disc_columns + 1>
        recent{};  // The centres' row is entry farm_radius + 1. Rows above the first count as empty.
    // Two inputs for each of the disc's 17 columns and the hole's 3. What is taken away comes as its
    // complement.
    constexpr u32 complements = disc_columns + 3;
    const auto change = [&](auto number) FURROW_INLINE_LAMBDA {
      constexpr int column = decltype(number)::value / 2;
      constexpr bool enters = decltype(number)::value % 2 == 0;
      constexpr bool hole = column >= disc_columns;
      constexpr int dx = hole ? column - disc_columns - 1 : column - farm_radius;
      constexpr int dz = reach(hole ? 1 : farm_radius, dx);
      const u64 bits = recent[farm_radius + 1 + (enters ? dz : -dz - 1)] >> (farm_radius + dx);
      return enters != hole ? bits : ~bits;
    };

    BitCounts counts;
    for (i64 row = -2 * i64{farm_radius}; row < rows; ++row) {
      const i64 z = area.corner.z + static_cast<i64>(top) + row;
      FURROW_UNROLL
      for (int entry = 0; entry < disc_columns; ++entry) recent[entry] = recent[entry + 1];
      recent[disc_columns] = slime_row(x_terms + left, z + farm_radius);
      counts.add<5, 0>(change);
      counts.add<3, 32>(change);
      counts.add_to_all(0U - complements);

      const u64 matches = row < 0 ? 0 : counts.at_least(least) & centres;
      if (matches == 0) continue;
      tally[0] += bits_set(matches);
      for (u64 kept = matches & counts.at_least(listed); kept != 0; kept &= kept - 1) {
        const u32 place = bits_set(~kept & (kept - 1));
        records.emit(match_record(key_of_nothing - counts.count(place),
                                  {area.corner.x + static_cast<i64>(left + place), z}));
      }
    }
  }
};

}  // namespace furrow::jobs::slime
