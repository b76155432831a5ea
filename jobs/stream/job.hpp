#pragma once

#include "furrow/job.hpp"

namespace furrow::jobs {

JobType stream_job();

}  // namespace furrow::jobs
