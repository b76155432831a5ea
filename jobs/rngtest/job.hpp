#pragma once

#include "furrow/job.hpp"

namespace furrow::jobs {

JobType rngtest_job();

}  // namespace furrow::jobs
