#include <spdlog/fmt/fmt.h>

#include <set>

#include "device/cuda.hpp"
#include "device/devices.hpp"

namespace furrow {
namespace {

VisibleGpus ask_cuda_for_gpus() {
  VisibleGpus visible;
  int count = 0;
  if (const cudaError_t error = cudaGetDeviceCount(&count); error != cudaSuccess || count == 0) {
    int driver = 0;
    static_cast<void>(cudaDriverGetVersion(&driver));
    visible.why_none = driver == 0 ? "no NVIDIA driver is installed"
                                   : fmt::format("cudaGetDeviceCount says: {}", cudaGetErrorString(error));
    return visible;
  }
  for (int id = 0; id < count; ++id) {
    cudaDeviceProp properties{};
    cuda::check(cudaGetDeviceProperties(&properties, id), "cudaGetDeviceProperties");
    Gpu& gpu = visible.gpus.emplace_back(Gpu{properties.name, ""});
    for (const char byte : properties.uuid.bytes)
      gpu.uuid += fmt::format("{:02x}", static_cast<unsigned char>(byte));
  }
  return visible;
}

}  // namespace

/// CUDA's list is fixed once it has started, and asking for it takes milliseconds for each GPU.
VisibleGpus visible_gpus() {
  static const VisibleGpus visible = ask_cuda_for_gpus();
  return visible;
}

void open_gpus_early(const std::vector<int>& ids, std::size_t ranks) {
  int count = 0;
  if (cudaGetDeviceCount(&count) != cudaSuccess) return;
  std::set<int> candidates(ids.begin(), ids.end());
  for (int id = 0; ids.empty() && id < count; ++id) candidates.insert(id);
  if (ranks > 1 && candidates.size() > 1) return;
  for (const int id : candidates) {
    if (id < count) static_cast<void>(cudaSetDevice(id));
  }
}

std::string cuda_version() { return fmt::format("{}.{}", CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10); }

}  // namespace furrow
