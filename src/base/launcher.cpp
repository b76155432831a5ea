#include "base/launcher.hpp"

#include <spdlog/fmt/fmt.h>
#include <unistd.h>

#include <array>
#include <set>
#include <sstream>

#include "base/host.hpp"

namespace furrow {
namespace {

std::string about_process(pid_t process, const char* what) {
  return first_line(fmt::format("/proc/{}/{}", process, what));
}

/// 0 where it cannot be read.
pid_t parent_of(pid_t process) {
  const std::string status = about_process(process, "stat");
  std::string state;
  pid_t parent = 0;
  std::istringstream(status.substr(status.rfind(')') + 1)) >> state >> parent;
  return parent;
}

/// The shell of `srun --pty` has its step's variables, and so has each batch script that it submits. What
/// they start is no task of that step.
bool step_is_inherited() {
  for (pid_t ancestor = getppid(); ancestor > 1; ancestor = parent_of(ancestor)) {
    if (about_process(ancestor, "comm") != "slurmstepd") continue;
    const bool in_batch_script = about_process(ancestor, "cmdline").find(".batch]") != std::string::npos;
    return in_batch_script ||
           (ancestor != getppid() && environment("SLURM_PTY_PORT") && isatty(STDIN_FILENO) != 0);
  }
  return false;
}

}  // namespace

std::optional<Launcher> find_launcher() {
  // The innermost launcher first: mpirun may itself have been started by srun.
  constexpr std::array<std::pair<const char*, const char*>, 3> variables = {
      {{"OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK"},
       {"PMI_SIZE", "PMI_RANK"},
       {"SLURM_STEP_NUM_TASKS", "SLURM_PROCID"}}};
  for (const auto& [size_variable, rank_variable] : variables) {
    const std::optional<i64> tasks = number_in_environment(size_variable);
    if (!tasks) continue;
    if (*tasks <= 1 || (std::string_view(size_variable).starts_with("SLURM") && step_is_inherited()))
      return std::nullopt;
    return Launcher{static_cast<int>(*tasks),
                    static_cast<int>(number_in_environment(rank_variable).value_or(0))};
  }
  if (const std::optional<i64> rank = number_in_environment("PMIX_RANK"))
    return Launcher{0, static_cast<int>(*rank)};
  return std::nullopt;
}

bool is_later_task() {
  const std::set<std::string> launchers = {"mpirun", "mpiexec", "orterun",         "orted",     "prterun",
                                           "prte",   "prted",   "hydra_pmi_proxy", "slurmstepd"};
  const std::optional<Launcher> launcher = find_launcher();
  const std::string parent = about_process(getppid(), "comm");
  return launcher && launcher->task != 0 && launchers.contains(parent.substr(0, parent.find('.')));
}

std::size_t tasks_on_this_host() {
  for (const char* variable : {"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS"}) {
    if (const std::optional<i64> tasks = number_in_environment(variable); tasks > 0)
      return static_cast<std::size_t>(*tasks);
  }
  // Such as "4(x2),3". The first host has the most.
  const std::string counts = find_launcher() ? environment("SLURM_STEP_TASKS_PER_NODE").value_or("") : "";
  return greater<std::size_t>(1, std::strtoul(counts.c_str(), nullptr, 10));
}

}  // namespace furrow
