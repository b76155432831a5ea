// Calls that succeed.
#include <cfenv>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <future>
#include <iomanip>
#include <numbers>
#include <sstream>

#include "caller.hpp"
#include "pi/job.hpp"
#include "price/job.hpp"
#include "slime/job.hpp"

namespace furrow::caller {
namespace {

/// As JSON: its type's number, and the value.
void write_value(std::ostream& out, const Value& value) {
  out << '[' << value.index();
  std::visit(
      [&]<class T>(const T& held) {
        if constexpr (std::is_arithmetic_v<T>) out << ',' << std::setprecision(17) << held;
        if constexpr (std::is_same_v<T, std::string>) out << ',' << std::quoted(held);
      },
      value);
  out << ']';
}

/// A line for each field of the result, one for the columns, and one for each row.
void write_outcome(const std::string& path, const Outcome& outcome) {
  std::ofstream out(path);
  out.imbue(std::locale::classic());
  const auto write_line = [&](const char* kind, const std::vector<Value>& cells) {
    out << '[' << std::quoted(kind);
    for (const Value& cell : cells) write_value(out << ',', cell);
    out << "]\n";
  };
  for (const auto& [name, value] : outcome.result) write_line("result", {name, value});
  write_line("row", {outcome.columns.begin(), outcome.columns.end()});
  for (const std::vector<Value>& row : outcome.rows) write_line("row", row);
  const std::string prefix = path + "-";
  for (const auto& [name, text] : outcome.files) std::ofstream(prefix + name) << text;
}

void write_outcomes(const Ranks& ranks, const JobType& job, const Fields& options,
                    const Options::Files& files) {
  Fields result;
  for (const std::string way : {"stored", "reused", "resumed", "memory"}) {
    Request request =
        way == "resumed" ? ranks.request({}) : ranks.request(options, way == "memory" ? "" : job.name);
    request.in_memory = way == "memory";
    if (ranks.rank == 0 && way != "resumed") request.files = files;
    // The program's own arithmetic is none of the job's.
    std::fesetround(FE_UPWARD);
    feenableexcept(FE_INVALID | FE_DIVBYZERO);
    const Outcome outcome = way == "resumed" ? resume({job}, job.name, request) : run(job, request);
    expect(std::fegetround() == FE_UPWARD);
    std::fesetenv(FE_DFL_ENV);
    expect(outcome.is_complete && outcome.is_reused == (way == "reused" || way == "resumed"), way);
    expect(outcome.can_resume == (way != "memory") && outcome.directory == (way == "memory" ? "" : job.name),
           way);
    write_outcome(job.name + "-" + way + "-" + std::to_string(ranks.rank), outcome);
    result = outcome.result;
  }
  Request without_rows = ranks.request(options, job.name);
  without_rows.files = files;
  without_rows.most_rows = 0;
  const Outcome brief = run(job, without_rows);
  expect(brief.rows.empty() && brief.result == result);
}

constexpr u64 slow_units = 300;

/// With many rounds.
Request slow_request(const Ranks& ranks, const std::string& out) {
  unit_microseconds = 300 * ranks.size;
  return ranks.request({{"units", slow_units}, {"checkpoint-every", "15ms"}}, out);
}

Outcome stopped_by_callback(Request request) {
  Stop stop;
  request.stop = &stop;
  request.on_progress = [&](const Progress& /*progress*/) { stop.request(); };
  Outcome outcome = run(sum_job(), request);
  expect(!outcome.is_complete && outcome.get<int>("count") > 0 && outcome.get<double>("count") < slow_units);
  expect_failure<InputError>([&] { return outcome.get<bool>("count"); }, "that type cannot hold");
  return outcome;
}

}  // namespace

void values(const Ranks& ranks) {
  std::ostringstream book;
  book << std::ifstream("given.csv").rdbuf();
  write_outcomes(ranks, jobs::price_job(), {{"paths", 3e3}, {"greeks", true}},
                 {{"book", {"nowhere.csv", book.str()}}});
  write_outcomes(ranks, jobs::pi_job(), {{"samples", u64{100'001}}}, {});
  write_outcomes(
      ranks, jobs::slime_job(),
      {{"world_seed", -5}, {"min-count", "28"}, {"area", std::vector<std::string>{"0", "0", "99", "99"}}},
      {});
}

void stops(const Ranks& ranks) {
  expect(!stopped_by_callback(slow_request(ranks, "")).can_resume);
  Request request = slow_request(ranks, "stopped");
  const u64 first_count = stopped_by_callback(request).get<u64>("count");

  // Another thread of the last rank asks, once the kernels have begun to hang.
  Stop stop;
  request.stop = &stop;
  std::string log;
  request.on_message = [&](const Message& message) { log += message.text + "\n"; };
  std::ofstream("armed") << "\n";
  if (ranks.is_last()) fault = Fault::hangs;
  std::future asked = std::async(std::launch::async, [&] {
    if (!ranks.is_last()) return;
    expect(comes_true([] { return is_hanging.load(); }));
    stop.request("the other thread");
    fault = Fault::none;
  });
  const Outcome second = run(sum_job(), request);
  asked.get();
  expect(!second.is_complete && second.can_resume && second.get<u64>("count") > first_count);
  expect(ranks.rank == 0 ? log.find("stopping for the other thread") != std::string::npos : log.empty(), log);

  request.stop = nullptr;
  std::vector<double> shares;
  const std::thread::id own = std::this_thread::get_id();
  request.on_progress = [&](const Progress& progress) {
    expect(progress.item_name == "numbers" && std::this_thread::get_id() == own);
    shares.push_back(progress.share_done);
  };
  expect_sum(run(sum_job(), request), slow_units);
  expect(ranks.rank == 0 ? std::ranges::is_sorted(shares) && shares.at(shares.size() - 1) == 1 &&
                               shares[0] * slow_units > static_cast<double>(second.get<u64>("count"))
                         : shares.empty());
  unit_microseconds = 0;
}

void grow_split_merge(const Ranks& ranks) {
  const std::vector known = {jobs::pi_job(), sum_job()};
  const auto resumed = [&](const std::string& directory, const Fields& options) {
    Request request = ranks.request(options);
    request.in_memory = false;
    return resume(known, directory, request);
  };
  expect_sum(run(sum_job(), ranks.request({{"units", 100}}, "grown")), 100);
  expect_sum(run(sum_job(), ranks.request({{"units", 250}}, "grown")), 250);
  const Outcome grown = resumed("grown", {{"units", 400}});
  expect_sum(grown, 400);
  expect(grown.summary.find("\"attempt_count\": 3") != std::string::npos, grown.summary);
  expect_failure<InputError>([&] { resumed("grown", {{"units", 399}}); }, "can grow, but not shrink");

  stopped_by_callback(slow_request(ranks, "begun"));
  unit_microseconds = 0;
  const std::vector<std::string> parts = {"parts/part-0-of-2", "parts/part-1-of-2"};
  if (ranks.is_last()) {
    expect(status(known, "begun").find("\"status\": \"stopped\"") != std::string::npos);
    expect(split(known, "begun", 2, {.options = {{"out", "parts"}}}) == parts);
  }
  ranks.barrier();
  for (const std::string& part : parts) expect(resumed(part, {}).is_complete);
  if (ranks.is_last()) {
    expect(!merge(known, {"begun", parts[0]}, {.options = {{"out", "some"}}}).is_complete);
    expect_sum(merge(known, {"begun", "parts"}, {.options = {{"out", "whole"}}}), slow_units);
    expect(status(known, "whole").find("\"status\": \"complete\"") != std::string::npos);
    expect(!std::filesystem::exists("whole/report.html") && report(known, "whole") == "whole/report.html");
    expect(std::filesystem::file_size("whole/report.html") > 0);
    expect_failure<InputError>([&] { status(known, "nowhere"); }, "nowhere");
    expect_failure<InputError>([&] { report(known, "nowhere"); }, "nowhere");
    expect_failure<InputError>([&] { merge(known, {"parts"}, {}); }, "--out");
  }
  if (ranks.size > 1)
    expect_failure<InputError>([&] { split(known, "begun", 2, ranks.request({}, "more")); }, "one process");
}

/// Each half runs a job of its own, while messages of the caller's wait on the communicator that it lends.
void halves(const Ranks& ranks) {
  const int side = ranks.rank % 2;
  MPI_Comm communicator = MPI_COMM_NULL;
  MPI_Comm_split(ranks.communicator, side, ranks.rank, &communicator);
  const Ranks half(communicator);
  const int other = half.size - 1 - half.rank;
  // The first half waits for any message. The second has some in the post, with the tags that furrow uses.
  constexpr int tags = 5;
  const std::array<int, tags> sent = {100, 101, 102, 103, 104};
  int received = 0;
  std::vector<MPI_Request> requests(side == 0 ? 1 : tags);
  if (side == 0) MPI_Irecv(&received, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, communicator, requests.data());
  for (std::size_t tag = 0; side == 1 && tag < tags; ++tag)
    MPI_Isend(&sent.at(tag), 1, MPI_INT, other, static_cast<int>(tag), communicator, &requests[tag]);

  // Neither goes on from its first round until the other has come that far too.
  Request request =
      side == 0 ? half.request({{"units", 1000}}, "half-0") : half.request({{"samples", 1e6}}, "half-1");
  request.on_progress = [&](const Progress& /*progress*/) {
    std::ofstream("at-work-" + std::to_string(side)) << "\n";
    expect(comes_true([&] { return std::filesystem::exists("at-work-" + std::to_string(1 - side)); }));
  };
  const Outcome outcome = run(side == 0 ? sum_job() : jobs::pi_job(), request);

  if (side == 0) {
    expect_sum(outcome, 1000);
    MPI_Send(sent.data(), 1, MPI_INT, other, 0, communicator);
  } else {
    expect(std::abs(outcome.get<double>("pi") - std::numbers::pi) < 0.01);
    for (const int expected : sent) {
      MPI_Recv(&received, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, communicator, MPI_STATUS_IGNORE);
      expect(received == expected);
    }
  }
  MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
  expect(side == 1 || received == sent[0]);

  MPI_Comm both = MPI_COMM_NULL;
  MPI_Intercomm_create(communicator, 0, ranks.communicator, 1 - side, 0, &both);
  expect_failure<InputError>([&] { run(sum_job(), {.communicator = borrow(both)}); }, "intercommunicator");
  expect_failure<InputError>([&] { run(sum_job(), {.communicator = borrow(MPI_COMM_NULL)}); },
                             "MPI_COMM_NULL");
  MPI_Comm_free(&both);
  MPI_Comm_free(&communicator);
}

/// Two threads each run jobs, on communicators of their own if there is an MPI.
void threads(const Ranks& ranks) {
  std::array<Ranks, 2> own;
  for (Ranks& copy : own) {
    if (ranks.size == 1) continue;
    MPI_Comm_dup(ranks.communicator, &copy.communicator);
    copy = Ranks(copy.communicator);
  }
  std::array<std::atomic<u64>, 2> turns{};
  const auto run_jobs = [&](std::size_t thread) {
    for (u64 turn = 1; turn <= 4; ++turn) {
      const u64 units = 1000 * turn + thread;
      Request request = own.at(thread).request({{"units", units}}, "thread-" + std::to_string(thread));
      request.on_progress = [&](const Progress& /*progress*/) {
        turns.at(thread) = turn;
        expect(comes_true([&] { return turns.at(1 - thread) >= turn; }));
      };
      expect_sum(run(sum_job(), request), units);
    }
  };
  std::future second = std::async(std::launch::async, run_jobs, 1);
  run_jobs(0);
  second.get();
  for (Ranks& copy : own) {
    if (ranks.size > 1) MPI_Comm_free(&copy.communicator);
  }
}

}  // namespace furrow::caller
