// What mpirun and Slurm tell a process about itself.
#pragma once

#include <optional>
#include <string>

namespace furrow {

std::optional<std::string> environment(const char* name);
std::string host_name();

struct Launcher {
  int tasks;  ///< 0: it does not say.
  int task;
};

/// Nothing if this process runs alone. MPI then stays off, which saves its start-up time.
std::optional<Launcher> find_launcher();

/// Makes the mpirun that started this process end now. After losing a host, it would wait for that host's
/// daemon until TCP gives up, a quarter of an hour later.
void hurry_mpirun();

/// The time left in the Slurm job that this process is part of, if that has a limit.
std::optional<double> slurm_seconds_left();

/// Whether a person is likely to see stderr. Under mpirun it is a pipe to the parent, whose own stderr tells.
bool stderr_reaches_terminal();

}  // namespace furrow
