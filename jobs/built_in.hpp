// The jobs of the furrow program and of the Python package.
#pragma once

#include "pi/job.hpp"
#include "price/job.hpp"
#include "rngtest/job.hpp"
#include "slime/job.hpp"
#include "stream/job.hpp"

namespace furrow::jobs {

inline std::vector<JobType> built_in() {
  return {price_job(), pi_job(), slime_job(), rngtest_job(), stream_job()};
}

}  // namespace furrow::jobs
