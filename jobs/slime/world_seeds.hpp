// The 64-bit seeds that players see.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "furrow/portable.hpp"

namespace furrow::jobs::slime {

/// The seed of a world whose player typed `text`: a signed 64-bit number, or else Java's String.hashCode.
/// Nothing if it is empty or is not UTF-8.
std::optional<i64> typed_seed(const std::string& text);

/// The results of Random.nextLong with these low 48 bits, ascending. Where there is none, the 48-bit seed
/// itself: a player must then have typed it, or another with the same low bits.
std::vector<i64> world_seeds_of(u64 seed);

}  // namespace furrow::jobs::slime
