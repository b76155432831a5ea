// The searches for farms: in the worlds that are named, and among all seeds.
#pragma once

#include "slime/searches.hpp"

namespace furrow::jobs::slime {

/// `question` must outlive it.
Search search_for_farms(const Question& question);

/// Of all seeds at all the area's centres, for a search of pairs.
double share_covered(const Question& question, const Totals& totals);

Fields summarise_pairs(const Question& question, const Totals& totals);

}  // namespace furrow::jobs::slime
