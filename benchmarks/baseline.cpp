// baseline NAME SECONDS: prints the items a second of a warm run that lasts at least that long, and its
// answer.
#include "baseline.hpp"

#include <chrono>
#include <iostream>
#include <vector>

int main(int argc, char** argv) try {
  using namespace furrow::bench;
  Baselines baselines = plain_cpu_baselines();
#ifdef FURROW_WITH_CUDA
  baselines.merge(plain_gpu_baselines());
  baselines.merge(bare_gpu_baselines());
#endif
  const std::vector<std::string> words(argv, argv + argc);
  const auto& baseline = baselines.at(words.at(1));
  const double least_seconds = std::stod(words.at(2));

  baseline(1);
  for (furrow::u64 scale = 1;;) {
    const auto start = std::chrono::steady_clock::now();
    const Work work = baseline(scale);
    const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    if (seconds >= least_seconds) {
      std::cout << work.items / seconds << ' ' << work.answer << '\n';
      return 0;
    }
    scale = 1 + static_cast<furrow::u64>(static_cast<double>(scale) *
                                         std::min(30.0, 1.1 * least_seconds / seconds));
  }
} catch (const std::exception& error) {
  std::cerr << "baseline NAME SECONDS: " << error.what() << '\n';
  return 1;
}
