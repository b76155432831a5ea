// Where a player should stand in a farm.
#pragma once

#include "slime/search.hpp"

namespace furrow::jobs::slime {

/// Slimes spawn farther than the first from a player, and no farther than the second, in blocks.
inline constexpr int least_spawn_distance = 24;
inline constexpr int most_spawn_distance = 128;

struct Stand {
  i64 x;
  i64 z;
  i64 blocks;  ///< Those of slime chunks that are within spawning distance.
};

/// The best block of the centre's chunk and the eight around it. Of equals, that with the lowest x, then z.
Stand best_stand(u64 seed, Position centre);

}  // namespace furrow::jobs::slime
