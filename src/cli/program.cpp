// run_program: the process's signals, its MPI and its exit code, around one command.
#include "cli/program.hpp"

#include <set>

#include "base/host.hpp"
#include "cli/commands.hpp"
#include "cli/mpi_session.hpp"
#include "cli/signals.hpp"
#include "cli/terminal.hpp"

namespace furrow {
namespace {

/// Whether the command is the work of one process. It then starts no MPI, which may not work where it is
/// typed.
bool needs_no_ranks(int argc, char** argv) {
  const std::set<std::string_view> commands = {"status", "split", "merge", "report", "--version"};
  return (argc > 1 && commands.contains(argv[1])) ||
         std::any_of(argv + 1, argv + argc,
                     [](std::string_view word) { return word == "--help" || word == "-h"; });
}

ExitCode run_on(Cluster& cluster, int argc, char** argv, const std::vector<JobType>& jobs,
                const Invocation& invocation) {
  try {
    CommandLine line;
    cluster.together([&] { line = parse_command_line(argc, argv, jobs); });
    return run_command(cluster, jobs, line, invocation);
  } catch (const SharedFailure& failure) {
    if (cluster.is_root()) print_error(failure.what());
    return failure.is_of_input() ? exit_bad_input : exit_failed;
  } catch (const InputError& error) {
    print_error(error.what());
    return exit_bad_input;
  } catch (const std::exception& error) {
    cluster.abandon(error.what());
  }
}

}  // namespace

void end_at_once(const Fatal& fatal) {
  if (!fatal.is_echo) print_error(fatal.message);
  if (fatal.host_is_lost) hurry_mpirun();
  std::_Exit(exit_failed);
}

int run_program(int argc, char** argv, const std::vector<JobType>& jobs) {
  return run_program(argc, argv, jobs, {});
}

int run_program(int argc, char** argv, const std::vector<JobType>& jobs, const Presets& presets) {
  const Clock::time_point started = Clock::now();
  const bool alone = needs_no_ranks(argc, argv);
  if (alone && is_later_task()) return exit_complete;
  const std::optional<Launcher> launcher = alone ? std::nullopt : find_launcher();
  SignalHandlers signals;
  // Before MPI starts: mpirun forwards USR1, whose default is to kill.
  const Stop* stop = alone ? nullptr : &signals.catch_stops();
  try {
    std::optional<MpiSession> mpi;
    if (launcher) mpi.emplace(*launcher);
    signals.catch_crashes();
    Cluster cluster(mpi ? std::optional(MpiSession::world()) : std::nullopt, end_at_once);
    return run_on(cluster, argc, argv, jobs, {argv[0], started, stop, presets});
  } catch (const WrongLauncher& error) {
    if (launcher.value().task == 0) print_error(error.what());
    return exit_bad_input;
  } catch (const std::exception& error) {
    print_error(fmt::format("{}: {}", host_name(), error.what()));
    return exit_failed;
  }
}

}  // namespace furrow
