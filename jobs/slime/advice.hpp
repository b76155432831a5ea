// What a player should make of a search's result, and what to try next.
#pragma once

#include "furrow/job.hpp"
#include "slime/question.hpp"

namespace furrow::jobs::slime {

/// The first of the matches that a player may have typed, as "86420, -5". Empty unless a world's seed is
/// sought.
std::string short_seeds_among(const Question& question, std::span<const Record> matches);

/// Lines of text. There may be none.
std::vector<std::string> advice_on(const Question& question, const Totals& totals);

}  // namespace furrow::jobs::slime
