// The four ways to search, as the runner sees them.
#pragma once

#include "furrow/job.hpp"
#include "slime/question.hpp"

namespace furrow::jobs::slime {

struct Search {
  Shape shape;
  std::function<Kernel(Device&)> load;
};

/// `question` must outlive it.
Search search_for(const Question& question);

}  // namespace furrow::jobs::slime
