// A job that has grown by Growth::additions. Its groups are those of each segment in turn.
#pragma once

#include "furrow/job.hpp"

namespace furrow {

/// The segments compute. `whole` is the job that they cover together, and reads the sum of their tallies.
std::shared_ptr<const Job> segmented_job(std::shared_ptr<const Job> whole,
                                         std::vector<std::shared_ptr<const Job>> segments);

}  // namespace furrow
