// small-job pi|option cpu|gpu stored|memory DIR: works in DIR, and prints the median seconds of a small job
// through the library.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <filesystem>

#include "furrow/run.hpp"
#include "pi/job.hpp"
#include "price/job.hpp"

int main(int argc, char** argv) try {
  using namespace furrow;
  if (argc != 5) throw std::invalid_argument("usage: small-job pi|option cpu|gpu stored|memory DIR");
  const std::vector<std::string> words(argv + 1, argv + argc);
  std::filesystem::current_path(words[3]);
  const bool is_pi = words[0] == "pi";
  const JobType job = is_pi ? jobs::pi_job() : jobs::price_job();
  Request request{.in_memory = words[2] == "memory"};
  if (!is_pi)
    request.files["book"] = {"book.csv", "type,spot,strike,maturity,rate,vol\ncall,100,105,0.5,4%,25%\n"};

  constexpr i64 warm_ups = 3;
  constexpr i64 runs = 41;
  std::vector<double> seconds;
  for (i64 turn = -warm_ups; turn < runs; ++turn) {
    // A new seed each time, so that no stored run is reused.
    request.options = {{is_pi ? "samples" : "paths", 100'000}, {"seed", turn + warm_ups}};
    request.options.push_back(words[1] == "gpu" ? Fields::value_type{"gpu-ids", 0}
                                                : Fields::value_type{"cpu", true});
    const auto start = std::chrono::steady_clock::now();
    const Outcome outcome = run(job, request);
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    if (!outcome.is_complete || outcome.is_reused) throw std::runtime_error("the job was not computed");
    if (turn >= 0) seconds.push_back(taken.count());
  }
  std::ranges::sort(seconds);
  std::printf("%g\n", seconds[runs / 2]);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
