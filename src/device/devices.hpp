// What this process can compute on.
#pragma once

#include <string>
#include <vector>

#include "furrow/portable.hpp"

namespace furrow {

struct Gpu {
  std::string name;
  std::string uuid;  ///< Ids differ between ranks under Slurm; this does not.
};

struct VisibleGpus {
  std::vector<Gpu> gpus;
  std::string why_none;  ///< Set when `gpus` is empty.
};

VisibleGpus visible_gpus();
/// Starts CUDA ahead of need, and opens the GPUs that this rank is sure to get. `ids` is --gpu-ids, and
/// `ranks` share the host. It reports no error, which the first real use will meet again.
void open_gpus_early(const std::vector<int>& ids, std::size_t ranks);
/// Whether the machine has a GPU for this process, or Slurm has given it one, whatever CUDA says.
bool gpu_is_expected();
/// Empty in a build without CUDA.
std::string cuda_version();

/// The model and the instruction set in use.
std::string cpu_name();

/// What one worker drives.
struct DeviceSpec {
  std::string name;
  std::string uuid;        ///< Empty for a CPU thread.
  int id = 0;              ///< The GPU's id, or the thread's number.
  int threads = 1;         ///< In a survey, one worker has all of a rank's CPU threads.
  u64 memory_sharers = 1;  ///< In a survey, the workers that take the memory of this one's host.

  [[nodiscard]] bool is_gpu() const { return !uuid.empty(); }
  [[nodiscard]] std::string label() const {
    if (threads > 1) return "CPU";
    return (is_gpu() ? "GPU " : "CPU thread ") + std::to_string(id);
  }
};

}  // namespace furrow
