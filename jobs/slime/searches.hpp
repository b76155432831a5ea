// The ways to search, as the runner sees them.
#pragma once

#include "furrow/job.hpp"
#include "slime/question.hpp"

namespace furrow::jobs::slime {

struct Search {
  Shape shape;
  std::function<Kernel(Device&)> load;
  /// The unit that finds a true match. Nothing if none of this search does.
  std::function<std::optional<u64>(u64 seed, Position at)> unit_of;
};

/// `question` must outlive it.
Search search_for(const Question& question);

/// The shape of a search whose items are the area's positions.
Shape over_positions(const Question& question, u64 units);

/// By the plain rule, which shares nothing with the searches.
bool is_true_match(const Question& question, const Record& match);

}  // namespace furrow::jobs::slime
