#include <fcntl.h>
#include <glob.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>

#include "base/host.hpp"
#include "device/devices.hpp"
#include "furrow/error.hpp"
#include "furrow/launch.hpp"

namespace furrow {
namespace {

using detail::InstructionSet;

constexpr std::array<std::string_view, 3> instruction_set_names = {"baseline", "avx2", "avx512"};

InstructionSet widest_instruction_set() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2")) {
    const bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                        __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw");
    return avx512 ? InstructionSet::avx512 : InstructionSet::avx2;
  }
#endif
  return InstructionSet::baseline;
}

InstructionSet choose_instruction_set() {
  const std::optional<std::string> name = environment("FURROW_CPU_ISA");
  if (!name) return widest_instruction_set();
  const auto* found = std::find(instruction_set_names.begin(), instruction_set_names.end(), *name);
  if (found == instruction_set_names.end()) {
    throw InputError("FURROW_CPU_ISA: \"" + *name + "\" is not one of: baseline, avx2, avx512");
  }
  return std::min(widest_instruction_set(),
                  static_cast<InstructionSet>(found - instruction_set_names.begin()));
}

/// A cgroup hides the GPUs of other jobs by refusing to open them.
bool can_open_a_gpu() {
  glob_t files{};
  bool opened = false;
  glob("/dev/nvidia[0-9]*", 0, nullptr, &files);  // NOLINT(concurrency-mt-unsafe)
  for (const char* file : std::span(files.gl_pathv, files.gl_pathc)) {
    const int descriptor = open(file, O_RDONLY | O_CLOEXEC);
    opened = opened || descriptor >= 0 || errno != EPERM;
    if (descriptor >= 0) close(descriptor);
  }
  globfree(&files);
  return opened;
}

/// Linux may ask every core for its frequency before it answers.
std::string cpu_model() {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);) {
    if (line.starts_with("model name") && line.find(": ") != std::string::npos)
      return line.substr(line.find(": ") + 2);
  }
  return "CPU";
}

}  // namespace

InstructionSet detail::instruction_set() {
  static const InstructionSet chosen = choose_instruction_set();
  return chosen;
}

bool gpu_is_expected() {
  const std::optional<std::string> visible = environment("CUDA_VISIBLE_DEVICES");
  if (visible == "" || visible == "-1" || visible == "NoDevFiles") return false;
  return environment("SLURM_GPUS_ON_NODE").value_or("0") != "0" || can_open_a_gpu();
}

std::string cpu_name() {
  static const std::string model = cpu_model();
  return model + " (" +
         std::string(instruction_set_names.at(static_cast<std::size_t>(detail::instruction_set()))) + ")";
}

}  // namespace furrow
