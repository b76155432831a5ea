#include <spdlog/fmt/fmt.h>

#include "device/cuda.hpp"
#include "device/devices.hpp"

namespace furrow {

VisibleGpus visible_gpus() {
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

std::string cuda_version() { return fmt::format("{}.{}", CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10); }

}  // namespace furrow
