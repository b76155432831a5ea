// The last steps of an attempt or a merge: the last commit, the results, the report and the summary.
#pragma once

#include "run/committer.hpp"
#include "run/ending.hpp"

namespace furrow {

/// A run in memory has no committer, and one that has computed nothing no `phases`. A run that is stopped
/// leaves out its results and its report if its rows take more than `patience` seconds.
Ending conclude(const Context& context, RunState& state, Committer* committer, Phases* phases,
                double patience = INFINITY);

}  // namespace furrow
