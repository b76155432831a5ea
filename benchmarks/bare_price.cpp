// bare-price cpu|gpu PATHS: prints the paths a second of the generated book's kernel in one launch, with no
// rounds, reduction or checkpoints.
#include <iostream>

#include "base/clock.hpp"
#include "device/executor.hpp"
#include "price/job.hpp"
#include "run/task.hpp"

int main(int argc, char** argv) try {
  using namespace furrow;
  const std::vector<std::string> words(argv, argv + argc);
  const JobType price = jobs::price_job();
  const Task task(price, {{"paths", {words.at(2)}}}, std::make_shared<Options::Files>());
  const std::unique_ptr<Executor> executor = words.at(1) == "gpu"
                                                 ? make_gpu_executor(0, *task.job, task.layout, {}, {256, 0})
                                                 : make_cpu_executor({}, *task.job, task.layout, {});
  const auto seconds_for = [&](u64 units) {
    const Clock::time_point start = Clock::now();
    executor->start(0, task.layout.pieces_of(RangeSet(Range{0, units}).ranges()), Record{});
    executor->finish(0);
    return seconds_since(start);
  };
  seconds_for(task.layout.units() / 100 + 1);
  std::cout << task.layout.shape().items / seconds_for(task.layout.units()) << '\n';
  return 0;
} catch (const std::exception& error) {
  std::cerr << "bare-price cpu|gpu PATHS: " << error.what() << '\n';
  return 1;
}
