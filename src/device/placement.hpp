// Shares a node's GPUs and cores among its ranks.
#pragma once

#include <optional>
#include <span>

#include "device/devices.hpp"

namespace furrow {

struct DeviceRequest {
  std::vector<int> gpu_ids{};  ///< Empty: all that are visible.
  bool cpu_only = false;
  std::optional<int> cpu_threads{};
};

/// What one rank sees and asks for.
struct RankView {
  std::string host;
  std::vector<DeviceSpec> gpus;  ///< The candidates, in the order of --gpu-ids.
  std::string why_no_gpu;        ///< Empty if it has one or asked for none.
  std::string cpu;
  std::vector<int> cores;
  int cpu_threads;  ///< -1: not given.
  std::string nccl_host_id;
};

/// Throws InputError for an id that is not there, and for a GPU that is there but cannot be used.
RankView look_around(const DeviceRequest& request);

/// The workers of every rank.
std::vector<std::vector<DeviceSpec>> place_workers(std::span<const RankView> views);

/// Who works in an attempt.
struct Placement {
  std::vector<RankView> views;
  std::vector<std::vector<DeviceSpec>> workers;
  std::string reduction;
  i64 first_device_number = 1;  ///< In a survey's list.

  /// Where each rank's workers start among all the workers, then their number.
  [[nodiscard]] std::vector<std::size_t> first_workers() const;
  /// "2 x NVIDIA H200, 8 threads of AMD EPYC 9654 (avx512)".
  [[nodiscard]] std::string describe_devices() const;
  /// "GPU 1 of node7, rank 3 (NVIDIA H200)", for a place among all the workers.
  [[nodiscard]] std::string describe_worker(std::size_t worker) const;
};

}  // namespace furrow
