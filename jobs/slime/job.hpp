#pragma once

#include "furrow/job.hpp"

namespace furrow::jobs {

JobType slime_job();

}  // namespace furrow::jobs
