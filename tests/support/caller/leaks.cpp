// A hundred runs in one process.
#include <malloc.h>

#include <cmath>
#include <filesystem>
#include <numbers>
#include <thread>

#ifdef FURROW_WITH_CUDA
#include <cuda_runtime_api.h>
#endif

#include "caller.hpp"
#include "pi/job.hpp"
#include "price/job.hpp"
#include "slime/job.hpp"

namespace furrow::caller {
namespace {

std::size_t entries_in(const char* folder) {
  return static_cast<std::size_t>(std::distance(std::filesystem::directory_iterator(folder), {}));
}

std::size_t heap_bytes() {
  const struct mallinfo2 heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

/// Of every five runs, two are stored, two are in memory, and one fails.
void make_runs(const Ranks& ranks, bool on_gpu, int first, int count) {
  const auto request_for = [&](Fields options, const std::string& out) {
    Request request = ranks.request(std::move(options), out);
    if (!on_gpu) return request;
    std::erase_if(request.options, [](const auto& option) { return option.first.starts_with("cpu"); });
    request.options.emplace_back("gpu-ids", 0);
    return request;
  };
  for (int turn = first; turn < first + count; turn += 5) {
    const std::string out = "run-" + std::to_string(turn);
    Request failing = request_for({{"samples", 1e5}, {"seed", turn}}, out);
    failing.on_progress = [](const Progress& /*progress*/) { throw std::domain_error("enough"); };
    expect_failure<std::runtime_error>([&] { run(jobs::pi_job(), failing); }, "enough");
    for (const double samples : {1e5, 2e5}) {
      const Outcome pi = run(jobs::pi_job(), request_for({{"samples", samples}, {"seed", turn}}, out));
      expect(pi.is_complete && std::abs(pi.get<double>("pi") - std::numbers::pi) < 0.03, pi.text);
    }
    Request option = request_for({{"paths", 1e4}, {"seed", turn}}, "");
    option.files["book"] = {"book.csv", "type,spot,strike,maturity,rate,vol\ncall,100,100,1,5%,20%\n"};
    expect(run(jobs::price_job(), option).rows.size() == 1);
    const Fields farms = {
        {"world-seed", turn}, {"min-count", 20}, {"area", std::vector<std::string>{"0", "0", "49", "49"}}};
    expect(!run(jobs::slime_job(), request_for(farms, "")).rows.empty());
  }
}

/// `free_bytes` is what a device has left.
void expect_no_leak(const Ranks& ranks, bool on_gpu, const std::function<std::size_t()>& free_bytes) {
  // The allocators, MPI and CUDA fill pools of their own at first.
  constexpr int first_runs = 20;
  constexpr int runs = 100;
  // Their pools still drift. A run that kept its options, its summary or one tally would keep more than this.
  const std::size_t most_bytes_a_run = on_gpu || ranks.size > 1 ? 2000 : 200;
  make_runs(ranks, on_gpu, 0, first_runs);
  const std::size_t free = free_bytes();
  const std::size_t threads = thread_count();
  const std::size_t files = entries_in("/proc/self/fd");
  const std::size_t bytes = heap_bytes();
  make_runs(ranks, on_gpu, first_runs, runs);
  expect(heap_bytes() < bytes + runs * most_bytes_a_run,
         std::to_string(heap_bytes() - bytes) + " bytes more");
  expect(comes_true([&] { return thread_count() <= threads; }));
  expect(entries_in("/proc/self/fd") <= files);
  expect(free_bytes() >= free, std::to_string(free - free_bytes()) + " bytes more of the device");
}

std::size_t free_gpu_bytes() {
  std::size_t free = 0;
#ifdef FURROW_WITH_CUDA
  std::size_t total = 0;
  expect(cudaSetDevice(0) == cudaSuccess && cudaMemGetInfo(&free, &total) == cudaSuccess);
#endif
  expect(free > 0);
  return free;
}

int made_communicators = 0;
int freed_communicators = 0;

int count_copy(MPI_Comm /*original*/, int /*key*/, void* /*state*/, void* value, void* copy, int* is_copied) {
  ++made_communicators;
  *static_cast<void**>(copy) = value;
  *is_copied = 1;
  return MPI_SUCCESS;
}

int count_deletion(MPI_Comm /*freed*/, int /*key*/, void* /*value*/, void* /*state*/) {
  ++freed_communicators;
  return MPI_SUCCESS;
}

}  // namespace

std::size_t thread_count() { return entries_in("/proc/self/task"); }

bool comes_true(const std::function<bool()>& condition) {
  constexpr int most_milliseconds = 60'000;
  for (int waited = 0; waited < most_milliseconds && !condition(); ++waited)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  return condition();
}

void leaks(const Ranks& ranks) {
  if (ranks.size > 1) {
    int key = MPI_KEYVAL_INVALID;
    MPI_Comm_create_keyval(count_copy, count_deletion, &key, nullptr);
    MPI_Comm_set_attr(ranks.communicator, key, nullptr);
  }
  expect_no_leak(ranks, false, [] { return 0; });
  expect(freed_communicators == made_communicators && (ranks.size == 1 || made_communicators >= 100));
}

void gpu_leaks(const Ranks& ranks) { expect_no_leak(ranks, true, free_gpu_bytes); }

/// The first failure fills NCCL's own pools.
void nccl_failures(const Ranks& /*ranks*/) {
  Request request{.options = {{"samples", 1e5}, {"gpu-ids", 0}, {"reduce", "nccl"}}, .in_memory = true};
  request.on_progress = [](const Progress& /*progress*/) { throw std::domain_error("enough"); };
  expect_failure<std::runtime_error>([&] { run(jobs::pi_job(), request); }, "enough");
  const std::size_t free = free_gpu_bytes();
  expect_failure<std::runtime_error>([&] { run(jobs::pi_job(), request); }, "enough");
  expect(free_gpu_bytes() >= free);
  request.on_progress = {};
  expect(std::abs(run(jobs::pi_job(), request).get<double>("pi") - std::numbers::pi) < 0.03);
}

}  // namespace furrow::caller
