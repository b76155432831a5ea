#include "base/host.hpp"

#include <sched.h>
#include <unistd.h>

#include <array>
#include <charconv>
#include <climits>
#include <fstream>

namespace furrow {

std::optional<std::string> environment(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe)
  return value == nullptr ? std::nullopt : std::optional<std::string>(value);
}

std::string host_name() {
  std::array<char, HOST_NAME_MAX + 1> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

std::optional<i64> number_in_environment(const char* name) {
  const std::string text = environment(name).value_or("");
  i64 number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

std::string first_line(const std::string& path) {
  std::string line;
  std::getline(std::ifstream(path), line);
  return line;
}

std::vector<int> allowed_cores() {
  std::array<cpu_set_t, 8> mask{};  // 8192 cores, the most that Linux supports
  std::vector<int> cores;
  if (sched_getaffinity(0, sizeof mask, mask.data()) != 0) return {0};
  for (std::size_t core = 0; core < 8 * sizeof mask; ++core) {
    if (CPU_ISSET_S(core, sizeof mask, mask.data())) cores.push_back(static_cast<int>(core));
  }
  return cores;
}

}  // namespace furrow
