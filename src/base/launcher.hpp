// What mpirun and Slurm tell a process about itself.
#pragma once

#include <optional>
#include <string>

namespace furrow {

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

}  // namespace furrow
