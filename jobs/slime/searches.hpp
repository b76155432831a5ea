// The four ways to search, as the runner sees them.
#pragma once

#include "furrow/job.hpp"
#include "slime/question.hpp"

namespace furrow::jobs::slime {

struct Search {
  Shape shape;
  std::function<Kernel(Device&)> load;
  /// The unit that finds a match.
  std::function<u64(u64 seed, Position at)> unit_of;
};

/// `question` must outlive it.
Search search_for(const Question& question);

/// By the plain rule, which shares nothing with the searches.
bool is_true_match(const Question& question, const Record& match);

}  // namespace furrow::jobs::slime
