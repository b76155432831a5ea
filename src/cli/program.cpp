#include <spdlog/fmt/fmt.h>

#include <csignal>
#include <set>

#include "cli/commands.hpp"
#include "report/console.hpp"
#include "report/log.hpp"
#include "run/stop.hpp"

namespace furrow {
namespace {

using Command = CommandLine::Command;

/// Whether the command is the work of one process. It then starts no MPI, which may not work where it is
/// typed.
bool needs_no_ranks(int argc, char** argv) {
  const std::set<std::string_view> commands = {"status", "merge", "report", "--version"};
  return (argc > 1 && commands.contains(argv[1])) ||
         std::any_of(argv + 1, argv + argc,
                     [](std::string_view word) { return word == "--help" || word == "-h"; });
}

ExitCode dispatch(const Context& context) {
  const Command command = context.line.command;
  if (command == Command::run || command == Command::resume) return run_command(context);

  ExitCode code = exit_complete;
  if (command == Command::devices) devices_command(context);
  context.cluster.on_root([&] {
    if (command == Command::print) print(context.line.text);
    if (command == Command::status) status_command(context);
    if (command == Command::report) report_command(context);
    if (command == Command::merge) code = merge_command(context);
  });
  return code;
}

ExitCode run_on(Cluster& cluster, int argc, char** argv, const std::vector<JobType>& jobs,
                Clock::time_point started) {
  try {
    set_up_log(cluster.is_root());
    CommandLine line;
    cluster.together([&] { line = parse_command_line(argc, argv, jobs); });
    return dispatch({cluster, jobs, line, {argv[0], started, line.command == Command::resume}});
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
  const bool alone = needs_no_ranks(argc, argv);
  if (alone && is_later_task()) return exit_complete;
  if (!alone) catch_stop_signals();  // Before MPI starts: mpirun forwards USR1, whose default is to kill.
  std::signal(SIGXFSZ, SIG_IGN);     // A write past the limit on file size then fails with an error.
  try {
    Cluster cluster(alone ? std::nullopt : find_launcher());
    return run_on(cluster, argc, argv, jobs, started);
  } catch (const std::exception& error) {
    print_error(fmt::format("{}: {}", host_name(), error.what()));
    return exit_failed;
  }
}

}  // namespace furrow
