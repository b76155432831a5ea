#include "pi/job.hpp"
#include "price/job.hpp"
#include "rngtest/job.hpp"
#include "slime/job.hpp"
#include "stream/job.hpp"

int main(int argc, char** argv) {
  using namespace furrow::jobs;
  return furrow::run_program(argc, argv, {price_job(), pi_job(), slime_job(), rngtest_job(), stream_job()});
}
