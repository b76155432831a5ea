// Lists the pairs that have at least so many even chunks.
#pragma once

#include "slime/pair.hpp"

namespace furrow::jobs::slime {

/// A chunk is even or not by the low 18 bits of the seed plus its term, so its bits for 32 neighbouring lows
/// are a word of one table. Bit 17 of the seed turns every chunk to the other kind, so one count serves two
/// pairs.
///
/// A unit is a tile: 2,048 lows and their opposites, with a column of centres. The tally is the number of
/// pairs, and then as many of them as there is room for.
struct RankKernel {
  static constexpr bool by_warp = true;
  static constexpr u32 tile_words = 64;
  static constexpr u32 tile_lows = 32 * tile_words;
  static constexpr u64 tile_rows = 128;
  static constexpr u64 tile_pairs = u64{2} * tile_lows * tile_rows;
  static constexpr u32 tiles_per_column = lows / 2 / tile_lows;
  /// The table goes on for a tile past its end. 31 copies follow, each shifted by one more bit.
  static constexpr u32 table_words = lows / 32 + tile_words + 1;

  Area area;
  u64 stride;  ///< From a unit's tile to the next one's. It has no factor in common with their number.
  u32 least;
  u64 room;
  const u32* table;
  const Cell* cells;

  [[nodiscard]] FURROW_INLINE u64 tiles_down() const { return blocks_for(area.height, tile_rows); }
  [[nodiscard]] FURROW_INLINE u64 tiles() const { return tiles_per_column * tiles_down() * area.width; }

  FURROW_INLINE void operator()(Unit unit, SharedTally tally, const RecordSink& /*records*/) const {
    const u64 tile = unit.index * stride % tiles();
    const u32 first_low = static_cast<u32>(tile % tiles_per_column) * tile_lows;
    const u64 top = tile / tiles_per_column % tiles_down() * tile_rows;
    const u64 first_centre = tile / tiles_per_column / tiles_down() * area.height + top;
    const Position at = area.at(first_centre);
    const auto rows = static_cast<u32>(lesser<u64>(area.height - top, +tile_rows));

    // The low words of the terms, with the tile's first low in those of x. z_terms starts a row above the
    // farm.
    Array<u32, farm_side> x_terms;
    Array<u32, farm_side + 1> z_terms;
    FURROW_UNROLL
    for (int side = 0; side < farm_side; ++side) {
      x_terms[side] = first_low + static_cast<u32>(x_term(at.x + side - farm_radius));
      z_terms[side + 1] = static_cast<u32>(z_term(at.z + side - farm_radius));
    }

    Counts counts;
    for (u32 first = 0; first < farm_chunks; first += 16) {
      Array<u32, 16> sums;
      FURROW_UNROLL
      for (int number = 0; number < 16; ++number) {
        const Cell cell = cells[first + static_cast<u32>(number)];
        sums[number] = (first_low + static_cast<u32>(chunk_term(at.x + cell.dx, at.z + cell.dz))) % lows;
      }
      update(counts, sums,
             [](BitCounts<u32>& own, const auto& bits_of) FURROW_INLINE_LAMBDA { own.add<4, 0>(bits_of); });
    }
    for (u32 row = 0;;) {
      list_rich(counts, first_low, first_centre + row, tally);
      if (++row == rows) return;
      FURROW_UNROLL
      for (int side = 0; side < farm_side; ++side) z_terms[side] = z_terms[side + 1];
      z_terms[farm_side] = static_cast<u32>(z_term(at.z + row + farm_radius));
      Array<u32, rim_cells> sums;
      fill_rim(sums, [&](Cell cell) FURROW_INLINE_LAMBDA {
        return (x_terms[farm_radius + cell.dx] + z_terms[farm_radius + 1 + cell.dz]) % lows;
      });
      update(counts, sums,
             [](BitCounts<u32>& own, const auto& bits_of) FURROW_INLINE_LAMBDA { move_south(own, bits_of); });
    }
  }

 private:
  static constexpr int own_words = tile_words / Warp::size;
  using Counts = ManyBitCounts<own_words>;

  template <int Number = 0, class SumAt>
  FURROW_INLINE static void fill_rim(Array<u32, rim_cells>& sums, const SumAt& sum_at) {
    constexpr Cell cell = rim_cell(Number);
    sums[Number] = sum_at(cell);
    if constexpr (Number + 1 < rim_cells) fill_rim<Number + 1>(sums, sum_at);
  }

  /// Calls change(counts, bits_of) for each of this member's words, where bits_of(number) is of that sum's
  /// chunk.
  template <int Size, class Change>
  FURROW_INLINE void update(Counts& counts, const Array<u32, Size>& sums, const Change& change) const {
    const u32* own_table = table + Warp::member();
    counts.change([&](BitCounts<u32>& own, int word) FURROW_INLINE_LAMBDA {
      change(own, [&](auto number) FURROW_INLINE_LAMBDA {
        const u32 sum = sums[decltype(number)::value];
        return (own_table + (sum % 32 * table_words + sum / 32))[word * int{Warp::size}];
      });
    });
  }

  FURROW_INLINE void list_rich(const Counts& counts, u32 first_low, u64 centre, SharedTally tally) const {
    Array<u32, own_words> either;
    u32 any = 0;
    FURROW_UNROLL_ON_GPU
    for (int word = 0; word < own_words; ++word) {
      const BitCounts<u32> own = counts.at(word);
      either[word] = own.at_least(least) | ~own.at_least(farm_chunks + 1 - least);
      any |= either[word];
    }
    if (any == 0) return;
    const auto list = [&](u32 even_chunks, u32 low) FURROW_INLINE_LAMBDA {
      if (even_chunks < least) return;
      const u64 place = furrow::detail::fetch_add(tally.words, 1);
      if (place < room) tally.words[1 + place] = Pair::of(even_chunks, low, centre).word;
    };
    FURROW_UNROLL_ON_GPU
    for (int word = 0; word < own_words; ++word) {
      for (u32 left = either[word]; left != 0; left &= left - 1) {
        const u32 count = counts.at(word).count(lowest_bit(left));
        const u32 low =
            first_low + 32 * (Warp::member() + static_cast<u32>(word) * Warp::size) + lowest_bit(left);
        list(count, low);
        list(farm_chunks - count, low + lows / 2);
      }
    }
  }
};

}  // namespace furrow::jobs::slime
