// Calls that fail, each followed by one that must not.
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>

#include "caller.hpp"
#include "price/job.hpp"

namespace furrow::caller {
namespace {

/// On the last rank, after the first round. The same run then goes on, in the same directory.
void fail_in_kernel(const Ranks& ranks, Fault kind, const std::string& words) {
  constexpr u64 units = 1'000'000;
  const std::string out = "fault-" + std::to_string(static_cast<int>(kind));
  const std::size_t threads_before = thread_count();
  std::filesystem::remove("armed");
  ranks.barrier();
  unit_microseconds = 100;
  if (ranks.is_last()) fault = kind;
  Request request = ranks.request(
      {{"units", units}, {"checkpoint-every", "15ms"}, {"watchdog", kind == Fault::hangs ? "1.5s" : "60s"}},
      out);
  request.on_progress = [](const Progress& /*progress*/) { std::ofstream("armed") << "\n"; };
  expect_failure<std::runtime_error>([&] { run(sum_job(), request); }, words);
  if (ranks.rank == 0) expect(status({sum_job()}, out).find("\"status\": \"failed\"") != std::string::npos);

  // A launch that hangs is still there meanwhile.
  ranks.barrier();
  std::filesystem::remove("armed");
  unit_microseconds = 0;
  expect_sum(run(sum_job(), ranks.request({{"units", units}}, out)), units);
  fault = Fault::none;
  expect(comes_true([&] { return thread_count() <= threads_before; }));
}

/// Permissions mean nothing to root, so it takes another user's meanwhile.
void write_where_forbidden(const Ranks& ranks) {
  constexpr uid_t nobody = 65534;
  const uid_t user = geteuid();
  mkdir("forbidden", 0555);
  ranks.barrier();
  if (user == 0) expect(seteuid(nobody) == 0);
  expect_failure<InputError>(
      [&] {
        run(sum_job(), ranks.request({{"units", 5}}, "forbidden/run"));
      },
      "Permission denied");
  expect(seteuid(user) == 0);
}

void fail_in_callbacks(const Ranks& ranks) {
  Request request = ranks.request({{"units", 200}}, "progress");
  request.on_progress = [](const Progress& /*progress*/) {
    throw std::domain_error("the callback's own words");
  };
  expect_failure<std::runtime_error>([&] { run(sum_job(), request); }, "the callback's own words");
  expect_sum(run(sum_job(), ranks.request({{"units", 200}}, "progress")), 200);

  // At each message in turn, of a run that is stopped.
  Stop stop;
  stop.request();
  unit_microseconds = 100;
  for (const std::string message : {"starting", "rank", "stopping"}) {
    request = ranks.request({{"units", 200}}, message);
    request.stop = &stop;
    request.on_message = [&](const Message& said) {
      if (said.text.find(message) != std::string::npos) throw std::domain_error("no more of " + message);
    };
    expect_failure<std::runtime_error>([&] { run(sum_job(), request); }, "no more of " + message);
    expect_sum(run(sum_job(), ranks.request({{"units", 200}}, message)), 200);
  }
  unit_microseconds = 0;
}

void give_bad_input(const Ranks& ranks) {
  const auto refused = [&](const JobType& job, const Request& request, std::string_view words) {
    expect_failure<InputError>([&] { run(job, request); }, words);
    expect_sum(run(sum_job(), ranks.request({{"units", 7}})), 7);
  };
  refused(sum_job(), ranks.request({{"units", -1}}), "--units");
  refused(sum_job(), ranks.request({{"units", 5}, {"unitz", 5}}), "--unitz is not an option");
  refused(sum_job(), ranks.request({{"units", 5}, {"watchdog", ranks.is_last() ? "soon" : "9s"}}),
          "--watchdog");
  if (ranks.size > 1) refused(sum_job(), ranks.request({{"units", 5 + ranks.rank}}), "other options");
  std::ofstream("a-file") << "\n";
  refused(sum_job(), ranks.request({{"units", 5}}, "a-file/run"), "cannot create a-file/run");

  Request request = ranks.request({});
  request.files["book"] = {"mine.csv", "type,spot,strike,maturity,rate,vol\ncall,100,many,1,4%,25%\n"};
  refused(jobs::price_job(), request, "mine.csv line 2");
  request = ranks.request({{"units", 5}});
  request.files["units"] = {"5", "6"};
  refused(sum_job(), request, "--units");
  request = ranks.request({{"units", 5}}, "both");
  request.in_memory = true;
  refused(sum_job(), request, "in memory");
}

}  // namespace

void failures(const Ranks& ranks) {
  write_where_forbidden(ranks);
  give_bad_input(ranks);
  fail_in_kernel(ranks, Fault::throws, "the kernel's own words");
  fail_in_kernel(ranks, Fault::throws_int, "no std::exception");
  fail_in_kernel(ranks, Fault::not_finite, "NaN");
  fail_in_kernel(ranks, Fault::hangs, "CPU thread 0: no answer for 1.5 s");
  fail_in_callbacks(ranks);
  expect_failure<InputError>(
      [&] {
        static_cast<void>(run(sum_job(), ranks.request({{"units", 5}})).at("mean"));
      },
      "it has count, sum");
}

/// Rank 0's files can hold less and less.
void full_disk(const Ranks& ranks) {
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  for (const rlim_t bytes : {1000U, 300U, 0U}) {
    const Request request = ranks.request({{"units", 200}}, "full-" + std::to_string(bytes));
    const rlimit small{bytes, usual.rlim_max};
    if (ranks.rank == 0) setrlimit(RLIMIT_FSIZE, &small);
    std::string message;
    try {
      run(sum_job(), request);
    } catch (const std::exception& error) {
      message = typeid(error) == typeid(std::runtime_error) ? error.what() : typeid(error).name();
    }
    setrlimit(RLIMIT_FSIZE, &usual);
    expect(message.find("File too large") != std::string::npos, message);
    expect_sum(run(sum_job(), request), 200);
  }
}

/// Rank 0 suspends rank 1 after the first round. MPI cannot go on, so the scenario ends the program.
void silent_rank(const Ranks& ranks) {
  int silent = getpid();
  MPI_Bcast(&silent, 1, MPI_INT, 1, ranks.communicator);
  unit_microseconds = 200;
  Request request =
      ranks.request({{"units", 1000}, {"watchdog", "1s"}, {"checkpoint-every", "15ms"}}, "silent");
  request.on_progress = [&](const Progress& /*progress*/) { kill(silent, SIGSTOP); };
  expect_failure<ClusterError>([&] { run(sum_job(), request); }, "rank 1: no answer for 1 s");

  // Alone, each can still work. Rank 0 finishes the same run.
  unit_microseconds = 0;
  expect_sum(run(sum_job(), Ranks().request({{"units", 1000}}, ranks.rank == 0 ? "silent" : "")), 1000);
  std::ofstream("ended-" + std::to_string(ranks.rank)) << "\n";
  if (ranks.rank != 0) pause();
  expect(comes_true([] { return std::ifstream("ended-2").is_open(); }));
  kill(silent, SIGKILL);
  MPI_Abort(ranks.communicator, 1);
}

}  // namespace furrow::caller
