// Counts the farm of every centre, in one world or in each of a player's.
#pragma once

#include "slime/farm.hpp"

namespace furrow::jobs::slime {

/// A unit walks down a strip of 64 chunks, a row in a word, and keeps the counts of the 48 centres whose
/// farms lie within it.
struct FarmKernel {
  static constexpr int tally_words = 1;  // matches
  static constexpr u64 strip_centres = 64 - 2 * farm_radius;
  static constexpr u64 most_strip_rows = 512;

  Area area;
  FarmRecords form;
  u64 last_key;  ///< Of a match.
  u64 strip_rows;
  u64 first_seed;
  const i64* seeds;    ///< Null if they count up from the first.
  const u64* x_terms;  ///< From farm_radius left of the area, to the end of its last strip.

  [[nodiscard]] FURROW_INLINE u64 units_down() const { return blocks_for(area.height, strip_rows); }
  [[nodiscard]] FURROW_INLINE u64 units_across() const { return blocks_for(area.width, strip_centres); }
  [[nodiscard]] FURROW_INLINE u64 units_per_world() const { return units_across() * units_down(); }

  FURROW_INLINE static u64 slime_row(u64 seed, const u64* terms, i64 z) {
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

  FURROW_INLINE void operator()(Unit unit, u64* tally, const RecordSink& records) const {
    const u64 world = unit.index / units_per_world();
    const u64 strip = unit.index - world * units_per_world();
    const u64 seed = seeds != nullptr ? static_cast<u64>(seeds[world]) : first_seed + world;
    const auto left = static_cast<u32>(strip / units_down() * strip_centres);
    const u64 top = strip % units_down() * strip_rows;
    const u64 centres = (u64{1} << lesser<u64>(area.width - left, +strip_centres)) - 1;
    const auto first_z = static_cast<i32>(area.corner.z + static_cast<i64>(top));
    const i32 end_z = first_z + static_cast<i32>(lesser(area.height - top, strip_rows));

    // A key is at most some limit where the count reaches a bar or, of the fewest, where it does not.
    const auto bar_for = [&](u64 key)
                             FURROW_INLINE_LAMBDA { return form.count_of(key) + (form.fewest ? 1 : 0); };
    const u64 flip = form.fewest ? ~u64{0} : 0;
    const u32 bar = bar_for(last_key);
    const u32 listed_bar = bar_for(lesser(last_key, records.cutoff[0]));

    // The centres' row is entry farm_radius + 1. Rows above the first count as empty.
    Array<u64, farm_side + 1> recent{};
    BitCounts<u64> counts;
    for (i32 z = first_z - 2 * farm_radius; z < end_z; ++z) {
      FURROW_UNROLL
      for (int entry = 0; entry < farm_side; ++entry) recent[entry] = recent[entry + 1];
      recent[farm_side] = slime_row(seed, x_terms + left, z + farm_radius);
      move_south(counts, [&](auto number) FURROW_INLINE_LAMBDA {
        constexpr Cell cell = rim_cell(decltype(number)::value);
        return recent[farm_radius + 1 + cell.dz] >> (farm_radius + cell.dx);
      });

      const u64 matches = z < first_z ? 0 : (counts.at_least(bar) ^ flip) & centres;
      if (matches == 0) continue;
      tally[0] += bits_set(matches);
      for (u64 kept = matches & (counts.at_least(listed_bar) ^ flip); kept != 0; kept &= kept - 1) {
        const u32 place = bits_set(~kept & (kept - 1));
        records.emit(
            form.record_of({seed, {area.corner.x + static_cast<i64>(left + place), z}, counts.count(place)}));
      }
    }
  }
};

}  // namespace furrow::jobs::slime
