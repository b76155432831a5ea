#include "slime/stand.hpp"

#include <algorithm>
#include <array>
#include <vector>

namespace furrow::jobs::slime {
namespace {

/// No count of blocks passes π 128².
using BlockCount = std::uint16_t;

constexpr i64 stands_across = 3 * chunk_blocks;
/// From the centre, to the farthest chunk that a stand reaches.
constexpr i64 chunks_reached = most_spawn_distance / chunk_blocks + 1;
/// A stand is up to this far west or north of a chunk's first block.
constexpr i64 overlaps_origin = (chunks_reached + 1) * chunk_blocks;
constexpr i64 overlaps_side = 2 * overlaps_origin + chunk_blocks;

/// How many of a chunk's blocks are in range of each block around it. z runs fastest.
std::vector<BlockCount> chunk_overlaps() {
  std::vector<BlockCount> overlaps(overlaps_side * overlaps_side);
  for (i64 dx = -most_spawn_distance; dx <= most_spawn_distance; ++dx) {
    std::array<BlockCount, overlaps_side> column{};
    for (i64 dz = -most_spawn_distance; dz <= most_spawn_distance; ++dz) {
      const i64 square = dx * dx + dz * dz;
      if (square <= least_spawn_distance * least_spawn_distance ||
          square > most_spawn_distance * most_spawn_distance)
        continue;
      std::for_each_n(column.begin() + overlaps_origin + dz, chunk_blocks,
                      [](BlockCount& count) { ++count; });
    }
    for (i64 x = dx; x < dx + chunk_blocks; ++x) {
      const auto sums = overlaps.begin() + (overlaps_origin + x) * overlaps_side;
      std::transform(column.begin(), column.end(), sums, sums, std::plus<BlockCount>());
    }
  }
  return overlaps;
}

}  // namespace

Stand best_stand(u64 seed, Position centre) {
  static const std::vector<BlockCount> overlaps = chunk_overlaps();
  // For each slime chunk, its overlap with the north-west stand.
  std::vector<const BlockCount*> corners;
  corners.reserve(128);
  for (i64 dx = -chunks_reached; dx <= chunks_reached; ++dx) {
    for (i64 dz = -chunks_reached; dz <= chunks_reached; ++dz) {
      if (!is_slime(seed, chunk_term(centre.x + dx, centre.z + dz))) continue;
      corners.push_back(overlaps.data() + (overlaps_origin - (dx + 1) * chunk_blocks) * overlaps_side +
                        overlaps_origin - (dz + 1) * chunk_blocks);
    }
  }

  Stand best{0, 0, -1};
  for (i64 across = 0; across < stands_across; ++across) {
    std::array<BlockCount, stands_across> column{};
    for (const BlockCount* corner : corners)
      std::transform(column.begin(), column.end(), corner + across * overlaps_side, column.begin(),
                     std::plus<BlockCount>());
    BlockCount most = 0;
    for (const BlockCount count : column) most = greater(most, count);
    if (most <= best.blocks) continue;
    const i64 down = std::find(column.begin(), column.end(), most) - column.begin();
    best = {(centre.x - 1) * chunk_blocks + across, (centre.z - 1) * chunk_blocks + down, most};
  }
  return best;
}

}  // namespace furrow::jobs::slime
