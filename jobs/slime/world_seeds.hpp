// The 64-bit seeds that players see.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "furrow/portable.hpp"

namespace furrow::jobs::slime {

/// The signed 64-bit number that the game reads in `text`, as Java's Long.parseLong does.
std::optional<i64> typed_number(const std::string& text);

/// The seed of a world whose player typed `text`: that number, or else Java's String.hashCode.
/// Nothing if it is empty or is not UTF-8.
std::optional<i64> typed_seed(const std::string& text);

/// The signed 32-bit number with these low 48 bits. A seed from text is one, and so are most typed ones.
std::optional<i64> short_seed_of(u64 seed);

/// That number, if there is one. Then the results of Random.nextLong with these low 48 bits, ascending, or
/// where there is none, the 48-bit seed itself: a player must have typed it, or another with the same low
/// bits.
std::vector<i64> world_seeds_of(u64 seed);

}  // namespace furrow::jobs::slime
