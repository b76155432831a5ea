// The runtime's devices and their contexts.
#include <array>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <sstream>
#include <vector>

#include "stand_in.hpp"

namespace stand_in {
namespace {

constexpr int misuse_exit_code = 99;
constexpr int no_device = -1;

thread_local int chosen_device = no_device;

/// As in CUDA, the list ends at the first entry that names no device.
const std::vector<int>& visible_devices() {
  static const std::vector<int> devices = [] {
    std::vector<int> listed;
    std::istringstream list(setting("CUDA_VISIBLE_DEVICES", "0,1,2,3,4,5,6,7"));
    for (int device = 0; list >> device && device >= 0 && device < device_count; list.ignore())
      listed.push_back(device);
    return listed;
  }();
  return devices;
}

int device_with_id(const char* call, int id) {
  if (id < 0 || id >= std::ssize(visible_devices()))
    fail(std::string(call) + ": no visible device has the id " + std::to_string(id));
  return visible_devices()[static_cast<std::size_t>(id)];
}

}  // namespace

void fail(const std::string& message) {
  std::fprintf(stderr, "stand-in: misuse: %s\n", message.c_str());
  std::_Exit(misuse_exit_code);
}

std::string setting(const char* name, const char* fallback) {
  const char* text = std::getenv(name);  // NOLINT(concurrency-mt-unsafe)
  return text == nullptr ? fallback : text;
}

int current_device(const char* call) {
  if (chosen_device == no_device) fail(std::string(call) + ": this thread has not called cudaSetDevice");
  return chosen_device;
}

void check_owner(const char* call, const char* thing, int owner) {
  if (current_device(call) == owner) return;
  fail(std::string(call) + ": " + thing + " of device " + std::to_string(owner) + " is used on device " +
       std::to_string(chosen_device));
}

}  // namespace stand_in

using namespace stand_in;

cudaError_t cudaGetDeviceCount(int* count) {
  *count = static_cast<int>(visible_devices().size());
  return *count == 0 ? cudaErrorNoDevice : cudaSuccess;
}

cudaError_t cudaDriverGetVersion(int* version) {
  *version = CUDART_VERSION;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int id) {
  *properties = {.name = "Stand-in GPU"};
  properties->uuid.bytes[0] = static_cast<char>(device_with_id("cudaGetDeviceProperties", id));
  return cudaSuccess;
}

/// A device is narrow, so that a job which a CPU does in a moment still has work for all eight.
cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int id) {
  device_with_id("cudaDeviceGetAttribute", id);
  switch (attribute) {
    case cudaDevAttrMultiProcessorCount:
      *value = 1;
      return cudaSuccess;
    case cudaDevAttrMaxThreadsPerMultiProcessor:
      *value = 4;
      return cudaSuccess;
    case cudaDevAttrMemoryClockRate:
      *value = 2'000'000;
      return cudaSuccess;
    case cudaDevAttrGlobalMemoryBusWidth:
      *value = 4096;
      return cudaSuccess;
    default:
      fail("cudaDeviceGetAttribute: the stand-in lacks attribute " + std::to_string(attribute));
  }
}

/// From CUDA 12 on, this call opens the context, which takes hundreds of megabytes of a real GPU.
cudaError_t cudaSetDevice(int id) {
  static std::array<std::atomic<bool>, device_count> has_context;
  chosen_device = device_with_id("cudaSetDevice", id);
  if (!has_context.at(static_cast<std::size_t>(chosen_device)).exchange(true)) {
    std::fprintf(stderr, "stand-in: rank %s opens a context on device %d\n",
                 setting("OMPI_COMM_WORLD_RANK", "0").c_str(), chosen_device);
  }
  return cudaSuccess;
}

/// A launch that is wrong has already ended the process.
cudaError_t cudaGetLastError() { return cudaSuccess; }

const char* cudaGetErrorName(cudaError_t error) {
  return error == cudaErrorNoDevice ? "cudaErrorNoDevice" : "cudaErrorMemoryAllocation";
}

const char* cudaGetErrorString(cudaError_t error) {
  return error == cudaErrorNoDevice ? "no stand-in device is visible" : "out of memory";
}
