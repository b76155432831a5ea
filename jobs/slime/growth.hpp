#pragma once

#include "furrow/job.hpp"
#include "slime/question.hpp"

namespace furrow::jobs::slime {

/// As Job::growth_from, for more seeds or a wider area.
std::optional<Growth> growth_between(const Question& smaller, const Question& larger);

}  // namespace furrow::jobs::slime
