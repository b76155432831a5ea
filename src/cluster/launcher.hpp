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

/// Whether mpirun or srun itself started this process, and not as its first task.
bool is_later_task();

/// As far as the launcher says.
std::size_t tasks_on_this_host();

/// Makes the mpirun that started this process end now. After losing a host, it would wait for that host's
/// daemon until TCP gives up, a quarter of an hour later.
void hurry_mpirun();

/// When this process's Slurm job ends, in seconds since 1970, as it was when the step began. Slurm says so
/// from 23.02.
std::optional<double> slurm_end_at_launch();
/// The same as it is now, from squeue. Infinite without a limit. Nothing outside a job, or without an answer.
std::optional<double> ask_slurm_for_end();

/// Whether a person is likely to see stderr. Under mpirun it is a pipe to the parent, whose own stderr tells.
bool stderr_reaches_terminal();

}  // namespace furrow
