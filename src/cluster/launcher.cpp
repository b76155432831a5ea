#include "cluster/launcher.hpp"

#include <spdlog/fmt/fmt.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <csignal>
#include <cstdio>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <limits>
#include <set>
#include <sstream>
#include <thread>

#include "input/numbers.hpp"

namespace furrow {
namespace {

std::optional<i64> number_in(const char* variable) {
  const std::optional<std::string> text = environment(variable);
  return text ? parse_integer(*text) : std::nullopt;
}

std::string about_process(pid_t process, const char* what) {
  std::string line;
  std::getline(std::ifstream(fmt::format("/proc/{}/{}", process, what)), line);
  return line;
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

std::optional<std::string> environment(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe)
  return value == nullptr ? std::nullopt : std::optional<std::string>(value);
}

std::string host_name() {
  std::array<char, HOST_NAME_MAX + 1> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

std::optional<Launcher> find_launcher() {
  // The innermost launcher first: mpirun may itself have been started by srun.
  constexpr std::array<std::pair<const char*, const char*>, 3> variables = {
      {{"OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK"},
       {"PMI_SIZE", "PMI_RANK"},
       {"SLURM_STEP_NUM_TASKS", "SLURM_PROCID"}}};
  for (const auto& [size_variable, rank_variable] : variables) {
    const std::optional<i64> tasks = number_in(size_variable);
    if (!tasks) continue;
    if (*tasks <= 1 || (std::string_view(size_variable).starts_with("SLURM") && step_is_inherited()))
      return std::nullopt;
    return Launcher{static_cast<int>(*tasks), static_cast<int>(number_in(rank_variable).value_or(0))};
  }
  if (const std::optional<i64> rank = number_in("PMIX_RANK")) return Launcher{0, static_cast<int>(*rank)};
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
    if (const std::optional<i64> tasks = number_in(variable); tasks > 0)
      return static_cast<std::size_t>(*tasks);
  }
  // Such as "4(x2),3". The first host has the most.
  const std::string counts = find_launcher() ? environment("SLURM_STEP_TASKS_PER_NODE").value_or("") : "";
  return static_cast<std::size_t>(
      greater<i64>(1, parse_integer(counts.substr(0, counts.find_first_of("(,"))).value_or(1)));
}

void hurry_mpirun() {
  const pid_t parent = getppid();
  std::error_code ignored;
  const std::string program =
      std::filesystem::read_symlink(fmt::format("/proc/{}/exe", parent), ignored).filename();
  if (program != "orterun" && program != "prte") return;
  // As with Ctrl-C: the first starts an orderly end, and the second cuts it short.
  for (int signals = 0; signals < 2; ++signals) {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    kill(parent, SIGTERM);
  }
}

std::optional<double> slurm_end_at_launch() {
  const std::optional<i64> end = number_in("SLURM_JOB_END_TIME");
  return number_in("SLURM_JOB_ID") && end > 0 ? std::optional(static_cast<double>(*end)) : std::nullopt;
}

std::optional<double> ask_slurm_for_end() {
  const std::optional<i64> job = number_in("SLURM_JOB_ID");
  if (!job) return std::nullopt;
  // The last task of an array has the array's own id, and lists them all.
  const std::string command =
      fmt::format("timeout 10 squeue --noheader --jobs={} --format='%A %L' 2>/dev/null", *job);
  std::FILE* output =
      popen(command.c_str(), "re");  // NOLINT(cert-env33-c): it holds one number and no other input
  if (output == nullptr) return std::nullopt;
  const std::string prefix = fmt::format("{} ", *job);
  std::optional<double> left;
  for (std::array<char, 128> buffer{}; std::fgets(buffer.data(), buffer.size(), output) != nullptr;) {
    const std::string_view line = buffer.data();
    if (!line.starts_with(prefix)) continue;
    const std::string_view time = line.substr(prefix.size(), line.find('\n') - prefix.size());
    left = time == "UNLIMITED" ? std::numeric_limits<double>::infinity() : parse_duration(time);
  }
  pclose(output);
  return left ? std::optional(static_cast<double>(std::time(nullptr)) + *left) : std::nullopt;
}

bool stderr_reaches_terminal() {
  if (isatty(STDERR_FILENO) != 0) return true;
  std::error_code error;
  if (!environment("OMPI_COMM_WORLD_SIZE") || !std::filesystem::is_fifo("/proc/self/fd/2", error))
    return false;
  const std::string parent = std::filesystem::read_symlink(fmt::format("/proc/{}/fd/2", getppid()), error);
  return parent.starts_with("/dev/pts/") || parent.starts_with("/dev/tty");
}

}  // namespace furrow
