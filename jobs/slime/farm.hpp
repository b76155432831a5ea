// A farm's shape, and its record.
#pragma once

#include "slime/bit_counts.hpp"
#include "slime/search.hpp"

namespace furrow::jobs::slime {

/// Slimes spawn from 24 to 128 blocks from a player: in the chunks with 1 < dx² + dz² <= 64.
inline constexpr int farm_radius = 8;
inline constexpr int farm_side = 2 * farm_radius + 1;
inline constexpr u32 farm_chunks = 192;
FURROW_INLINE constexpr bool is_in_farm(i64 dx, i64 dz) {
  return dx * dx + dz * dz > 1 && dx * dx + dz * dz <= i64{farm_radius} * farm_radius;
}

inline constexpr Array<Cell, farm_chunks> farm_cells = [] {
  Array<Cell, farm_chunks> cells{};
  int count = 0;
  for (int dx = -farm_radius; dx <= farm_radius; ++dx) {
    for (int dz = -farm_radius; dz <= farm_radius; ++dz) {
      if (is_in_farm(dx, dz)) cells[count++] = {dx, dz};
    }
  }
  return cells;
}();

/// By the plain rule.
FURROW_INLINE u32 slime_chunks_around(u64 seed, Position centre) {
  u32 count = 0;
  for (int cell = 0; cell < farm_side * farm_side; ++cell) {
    const int dx = cell / farm_side - farm_radius;
    const int dz = cell % farm_side - farm_radius;
    count += is_in_farm(dx, dz) && is_slime(seed, chunk_term(centre.x + dx, centre.z + dz)) ? 1 : 0;
  }
  return count;
}

/// When a farm moves south by a chunk, one chunk enters and one leaves in each of the disc's 17 columns and
/// the hole's 3.
inline constexpr int rim_cells = 2 * (farm_side + 3);

/// From the new centre. Those of even number enter.
FURROW_INLINE constexpr Cell rim_cell(int number) {
  const int column = number / 2;
  const bool hole = column >= farm_side;
  const int radius = hole ? 1 : farm_radius;
  const int dx = hole ? column - farm_side - 1 : column - farm_radius;
  int dz = radius;
  while (dx * dx + dz * dz > radius * radius) --dz;
  return {dx, (number % 2 == 0) != hole ? dz : -dz - 1};
}

/// bits_of(number) has a bit for each count, which says if that rim cell counts.
template <class Word, class BitsOfCell>
FURROW_INLINE void move_south(BitCounts<Word>& counts, const BitsOfCell& bits_of) {
  // What is taken away comes as its complement.
  const auto change = [&](auto number) FURROW_INLINE_LAMBDA {
    return decltype(number)::value % 2 == 0 ? bits_of(number) : ~bits_of(number);
  };
  counts.template add<5, 0>(change);
  counts.template add<3, 32>(change);
  counts.add_to_all(0U - rim_cells / 2);
}

struct Farm {
  u64 seed;
  Position centre;
  u32 count;
};

/// Farms sort by a key, the best first, and then by their signed seed, x and z.
struct FarmRecords {
  static constexpr u64 key_of_nothing = 255;
  static constexpr u64 sign = u64{1} << 63;

  bool fewest;
  bool one_world;  ///< The record then has no seed.

  [[nodiscard]] FURROW_INLINE u64 key_of(u32 count) const { return fewest ? count : key_of_nothing - count; }
  [[nodiscard]] FURROW_INLINE u32 count_of(u64 key) const {
    return static_cast<u32>(fewest ? key : key_of_nothing - key);
  }

  [[nodiscard]] FURROW_INLINE Record record_of(const Farm& farm) const {
    const Record match = match_record(key_of(farm.count), farm.centre);
    return one_world ? match : Record{match[0], farm.seed ^ sign, match[1], match[2]};
  }

  [[nodiscard]] Farm farm_in(const Record& record, u64 world_seed) const {
    if (one_world) return {world_seed, position_in(record), count_of(record[0])};
    return {record[1] ^ sign, position_in({0, record[2], record[3], 0}), count_of(record[0])};
  }
};

}  // namespace furrow::jobs::slime
