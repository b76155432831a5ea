// How much more memory this process may take.
#include "furrow/memory.hpp"

#include <spdlog/fmt/fmt.h>
#include <sys/resource.h>

#include <filesystem>
#include <fstream>

#include "base/host.hpp"
#include "base/launcher.hpp"
#include "furrow/error.hpp"

namespace furrow {
namespace {

namespace fs = std::filesystem;

constexpr u64 unlimited = ~u64{0};

/// The number after `key`, or the file's first word. Nothing for "max", or where there is no such file.
std::optional<u64> figure_in(const fs::path& path, std::string_view key = {}) {
  std::ifstream file(path);
  for (std::string word; !key.empty() && file >> word && word != key;) {
  }
  u64 number = 0;
  return file >> number ? std::optional(number) : std::nullopt;
}

u64 left_of(u64 limit, u64 used) { return limit - lesser(limit, used); }

struct CgroupFiles {
  const char* root;
  const char* limit;
  const char* usage;
  Array<const char*, 2> cache;  ///< The keys in memory.stat of what the kernel would give back.
};

constexpr CgroupFiles version_1 = {"/sys/fs/cgroup/memory",
                                   "memory.limit_in_bytes",
                                   "memory.usage_in_bytes",
                                   {"total_active_file", "total_inactive_file"}};
constexpr CgroupFiles version_2 = {
    "/sys/fs/cgroup", "memory.max", "memory.current", {"active_file", "inactive_file"}};

/// Slurm limits a job's cgroup, and runs a task some levels below it.
u64 left_in_cgroup(const CgroupFiles& files, fs::path group) {
  for (u64 left = unlimited;; group = group.parent_path()) {
    const fs::path folder = files.root / group.relative_path();
    if (const std::optional<u64> limit = figure_in(folder / files.limit)) {
      u64 used = figure_in(folder / files.usage).value_or(0);
      for (const char* key : files.cache.items)
        used = left_of(used, figure_in(folder / "memory.stat", key).value_or(0));
      left = lesser(left, left_of(*limit, used));
    }
    if (!group.has_relative_path()) return left;
  }
}

u64 left_in_cgroups() {
  u64 left = unlimited;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string number, controllers, group;
       getline(groups, number, ':') && getline(groups, controllers, ':') && getline(groups, group);) {
    if (controllers.empty() || controllers == "memory")
      left = lesser(left, left_in_cgroup(controllers.empty() ? version_2 : version_1, group));
  }
  return left;
}

u64 left_under_ulimits() {
  u64 left = unlimited;
  for (const auto& [resource, key] : {std::pair(RLIMIT_AS, "VmSize:"), std::pair(RLIMIT_DATA, "VmData:")}) {
    if (rlimit limit{}; getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
      left = lesser(left, left_of(limit.rlim_cur, 1024 * figure_in("/proc/self/status", key).value_or(0)));
  }
  return left;
}

}  // namespace

u64 available_memory(u64 sharers) {
  const std::optional<u64> kibibytes = figure_in("/proc/meminfo", "MemAvailable:");
  return lesser(lesser(kibibytes ? *kibibytes * 1024 : unlimited, left_in_cgroups()) / sharers,
                left_under_ulimits());
}

void require_memory(double bytes, std::string_view what) {
  // Any rank has this much, and asking the kernel would be most of a small job's start.
  constexpr double trifle = 16e6;
  if (bytes < trifle) return;
  const auto available = static_cast<double>(available_memory(tasks_on_this_host()));
  if (bytes <= available) return;
  throw InputError(
      fmt::format("{} needs about {:.0f} MB of memory on each rank, and a rank on {} can have {:.0f} MB; "
                  "give it more, or split the job",
                  what, bytes / 1e6, host_name(), available / 1e6));
}

}  // namespace furrow
