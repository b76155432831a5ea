// How well a player's notes pin down the seed.
#pragma once

#include <optional>
#include <span>

#include "slime/question.hpp"

namespace furrow::jobs::slime {

struct Trials {
  u32 count;
  double chance_right;
};

/// The chance that at most `most_wrong` of all these independent trials go wrong.
double chance_of_few_wrong(const std::vector<Trials>& trials, u32 most_wrong);

/// Over all its seeds and positions, if cells were independent.
double expected_matches(const Question& question, u32 more_slime_cells = 0);

/// The false matches to expect, and what would remove them.
Fields forecast(const Question& question);

/// A chunk near the notes that is slime for about half of the matches. Nothing if no chunk there tells them
/// apart.
std::optional<Position> best_chunk_to_check(const Question& question, std::span<const Record> matches);

}  // namespace furrow::jobs::slime
