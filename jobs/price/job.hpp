#pragma once

#include "furrow/job.hpp"

namespace furrow::jobs {

JobType price_job();

}  // namespace furrow::jobs
