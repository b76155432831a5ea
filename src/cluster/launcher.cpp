#include "cluster/launcher.hpp"

#include <spdlog/fmt/fmt.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <csignal>
#include <cstdio>
#include <ctime>
#include <filesystem>
#include <thread>

#include "input/numbers.hpp"

namespace furrow {
namespace {

std::optional<i64> number_in(const char* variable) {
  const std::optional<std::string> text = environment(variable);
  return text ? parse_integer(*text) : std::nullopt;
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
    if (*tasks <= 1) return std::nullopt;
    return Launcher{static_cast<int>(*tasks), static_cast<int>(number_in(rank_variable).value_or(0))};
  }
  if (const std::optional<i64> rank = number_in("PMIX_RANK")) return Launcher{0, static_cast<int>(*rank)};
  return std::nullopt;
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

std::optional<double> slurm_seconds_left() {
  const std::optional<i64> job = number_in("SLURM_JOB_ID");
  if (!job) return std::nullopt;
  if (const std::optional<i64> end = number_in("SLURM_JOB_END_TIME"); end && *end > 0) {
    return static_cast<double>(*end - std::time(nullptr));
  }

  // Before Slurm 23.02 only squeue tells. The last task of an array has the array's own id, and lists them
  // all.
  const std::string command =
      fmt::format("timeout 10 squeue --noheader --jobs={} --format='%A %L' 2>/dev/null", *job);
  std::FILE* output =
      popen(command.c_str(), "re");  // NOLINT(cert-env33-c): it holds one number and no other input
  if (output == nullptr) return std::nullopt;
  const std::string prefix = fmt::format("{} ", *job);
  std::optional<double> left;
  for (std::array<char, 128> buffer{}; std::fgets(buffer.data(), buffer.size(), output) != nullptr;) {
    const std::string_view line = buffer.data();
    if (line.starts_with(prefix))
      left = parse_duration(line.substr(prefix.size(), line.find('\n') - prefix.size()));
  }
  pclose(output);
  return left;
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
