#include <spdlog/fmt/fmt.h>

#include <csignal>

#include "cli/commands.hpp"
#include "cluster/launcher.hpp"
#include "furrow/hash.hpp"
#include "report/console.hpp"
#include "report/log.hpp"
#include "run/stop.hpp"

namespace furrow {

/// furrow_add_job defines it. In any other program its address is null.
extern const u64 source_hash __attribute__((weak));

namespace {

std::vector<JobType> with_source_hash(std::vector<JobType> jobs) {
  for (JobType& job : jobs) {
    // 48 bits survive any JSON reader.
    if (&source_hash != nullptr) job.version = Hash().add(job.version).add(source_hash).value() >> 16;
  }
  return jobs;
}

ExitCode dispatch(const Context& context) {
  using Command = CommandLine::Command;
  const Command command = context.line.command;
  if (command == Command::run || command == Command::resume) return run_command(context);

  release_stop_signals();
  ExitCode code = exit_complete;
  if (command == Command::devices) devices_command(context);
  context.cluster.on_root([&] {
    if (command == Command::print) print(context.line.text);
    if (command == Command::status) status_command(context);
    if (command == Command::report) report_command(context);
    if (command == Command::merge) code = merge_command(context);
  });
  context.cluster.broadcast_value(code);
  return code;
}

ExitCode run_on(Cluster& cluster, int argc, char** argv, const std::vector<JobType>& jobs,
                Clock::time_point started) {
  try {
    set_up_log(cluster.is_root());
    CommandLine line;
    cluster.together([&] { line = parse_command_line(argc, argv, jobs); });
    return dispatch({cluster, jobs, line, {argv[0], started}});
  } catch (const SharedFailure& failure) {
    if (cluster.is_root()) print_error(failure.what());
    return failure.code();
  } catch (const std::exception& error) {
    cluster.abandon(error.what());
  }
}

}  // namespace

int run_program(int argc, char** argv, const std::vector<JobType>& jobs) {
  const Clock::time_point started = Clock::now();
  catch_stop_signals();           // Before MPI starts: mpirun forwards USR1, whose default is to kill.
  std::signal(SIGXFSZ, SIG_IGN);  // A write past the limit on file size then fails with an error.
  try {
    Cluster cluster;
    return run_on(cluster, argc, argv, with_source_hash(jobs), started);
  } catch (const std::exception& error) {
    print_error(fmt::format("{}: {}", host_name(), error.what()));
    return exit_failed;
  }
}

}  // namespace furrow
