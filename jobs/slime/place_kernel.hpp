#pragma once

#include "slime/search.hpp"

namespace furrow::jobs::slime {

/// The positions in one world that show a pattern.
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

}  // namespace furrow::jobs::slime
