// caller none|single|multiple SCENARIO...: starts MPI so, and plays the scenarios. It prints nothing unless
// one fails. A rank that comes to its end, with the process as it found it, makes the file ended-RANK.
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <filesystem>
#include <fstream>

#include "caller.hpp"

namespace furrow::caller {

Ranks::Ranks(MPI_Comm of) : communicator(of) {
  MPI_Comm_rank(of, &rank);
  MPI_Comm_size(of, &size);
}

void Ranks::barrier() const {
  if (size > 1) MPI_Barrier(communicator);
}

Request Ranks::request(Fields options, const std::string& out) const {
  options.insert(options.end(), {{"cpu", true}, {"cpu-threads", 1}});
  if (!out.empty()) options.emplace_back("out", out);
  Request made{.options = std::move(options), .in_memory = out.empty()};
  if (communicator != MPI_COMM_NULL) made.communicator = borrow(communicator);
  return made;
}

namespace {

/// What belongs to the whole process, and so to its program.
std::string process_settings() {
  std::string settings = std::filesystem::current_path();
  sigset_t blocked{};
  pthread_sigmask(SIG_SETMASK, nullptr, &blocked);
  for (int number = 1; number < SIGRTMIN; ++number) {
    struct sigaction action {};
    sigaction(number, nullptr, &action);
    settings += " " + std::to_string(reinterpret_cast<std::uintptr_t>(action.sa_handler)) +
                (sigismember(&blocked, number) == 1 ? " blocked" : "");
  }
  for (char** variable = environ; *variable != nullptr; ++variable) settings += std::string("\n") + *variable;
  return settings;
}

void play(const std::string& name, const Ranks& ranks) {
  const std::map<std::string, void (*)(const Ranks&)> scenarios = {{"values", values},
                                                                   {"stops", stops},
                                                                   {"grow-split-merge", grow_split_merge},
                                                                   {"halves", halves},
                                                                   {"threads", threads},
                                                                   {"failures", failures},
                                                                   {"full-disk", full_disk},
                                                                   {"silent-rank", silent_rank},
                                                                   {"leaks", leaks}};
  // CUDA's start is not furrow's to answer for.
  if (name == "gpu-leaks") return gpu_leaks(ranks);
  if (name == "nccl-failures") return nccl_failures(ranks);
  const std::string before = process_settings();
  scenarios.at(name)(ranks);
  expect(process_settings() == before);

  Request request = ranks.request({{"units", 5}});
  request.on_progress = [&](const Progress& /*progress*/) { expect(process_settings() == before); };
  expect_sum(run(sum_job(), request), 5);
}

void expect_refusal_without_mpi() {
  expect_failure<InputError>([] { run(sum_job(), {.communicator = Communicator{0}}); }, "MPI is not running");
}

}  // namespace
}  // namespace furrow::caller

int main(int argc, char** argv) try {
  using namespace furrow::caller;
  const std::vector<std::string> words(argv + 1, argv + argc);
  const bool has_mpi = words.at(0) != "none";
  int threading = 0;
  if (words[0] == "single") MPI_Init(&argc, &argv);
  if (words[0] == "multiple") MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &threading);
  const Ranks world = has_mpi ? Ranks(MPI_COMM_WORLD) : Ranks();
  if (std::getenv("LOCPATH") != nullptr)
    std::locale::global(std::locale(""));  // NOLINT(concurrency-mt-unsafe)
  std::signal(SIGXFSZ, SIG_IGN);           // NOLINT(cert-err33-c)
  for (const std::string& name : std::span(words).subspan(1)) play(name, world);

  int has_started = 0;
  MPI_Initialized(&has_started);
  expect((has_started != 0) == has_mpi);
  if (has_mpi) MPI_Finalize();
  expect_refusal_without_mpi();
  std::ofstream("ended-" + std::to_string(world.rank)) << "\n";
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  std::_Exit(1);
}
