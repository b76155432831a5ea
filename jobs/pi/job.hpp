#pragma once

#include "furrow/job.hpp"

namespace furrow::jobs {

JobType pi_job();

}  // namespace furrow::jobs
