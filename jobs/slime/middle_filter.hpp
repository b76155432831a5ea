// Step 2 of the solver: the middles for which the slime cells' points are all within an arc of the first
// one's.
#pragma once

#include "slime/circle.hpp"
#include "slime/search.hpp"

namespace furrow::jobs::slime {

/// It counts middles as the first cell sees them, with its term added, and tests 32 at once: those that share
/// their low 12 bits. How the other five move a gap depends only on the same five bits of the cell's own sum.
class MiddleFilter {
 public:
  static constexpr u32 low_bits = 12;
  static constexpr u32 bins = 64;
  static constexpr u32 bin_shift = 26;

  /// For the cells that are slime and even at `low`, of which there must be one.
  FURROW_INLINE MiddleFilter(const Pattern& pattern, Position at, u32 low) {
    u32 cell = 0;
    Track track{};
    const auto next_track = [&]() FURROW_INLINE_LAMBDA {
      for (; cell < pattern.slime_cells; ++cell) {
        const u64 sum = low + pattern.term(at, cell);
        const u64 state = next_state((sum ^ scramble) % lows);
        if (!is_even(state)) continue;
        track = {static_cast<u32>(sum >> slime::low_bits), point_of(state)};
        ++cell;
        break;
      }
      return track;  // The last one again, once they have run out.
    };
    const Track first = next_track();
    first_offset_ = first.offset;
    FURROW_UNROLL
    for (int other = 0; other < others; ++other) {
      const Track next = next_track();
      tracks_[other] = {next.offset - first.offset, next.point - first.point};
    }
  }

  /// Bit h is clear if middle(word, h) cannot match. `near` is SolveKernel's.
  [[nodiscard]] FURROW_INLINE u32 candidates(u32 word, const u32* near) const {
    const u32 first = word ^ middle_scramble;
    u32 mask = ~0U;
    FURROW_UNROLL
    for (int other = 0; other < others; ++other) {
      const u32 sum = word + tracks_[other].offset;
      const u32 gap = ((sum ^ middle_scramble) - first) * middle_stride + tracks_[other].point;
      mask &= near[(sum >> low_bits) % 32 * bins + (gap >> bin_shift)];
      if (!on_gpu && other % 3 == 2 && other > 3 && mask == 0) break;
    }
    return mask;
  }

  [[nodiscard]] FURROW_INLINE u32 middle(u32 word, u32 high) const {
    return (word + (high << low_bits) - first_offset_) % middles;
  }

 private:
  /// Each passes 2 middles in 5, so these leave a handful of the 2^17.
  static constexpr int others = 12;

  /// A cell's point is ((middle + offset) ^ middle_scramble) * middle_stride + point.
  struct Track {
    u32 offset;
    u32 point;
  };

  Array<Track, others> tracks_;
  u32 first_offset_;
};

}  // namespace furrow::jobs::slime
