// The calls that nvcc's host code makes to register and launch kernels. CUDA's crt/host_runtime.h and
// crt/device_functions.h declare them.
#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <memory>

#include "stand_in.hpp"

namespace {

using namespace stand_in;

constexpr unsigned most_block_threads = 1024;

struct Configuration {
  dim3 grid;
  dim3 block;
  std::size_t shared_bytes;
  cudaStream_t stream;
};

thread_local Configuration next_launch;

/// By the address of a kernel's host stub. It is filled before main.
std::map<const void*, std::string>& kernel_names() {
  static std::map<const void*, std::string> names;
  return names;
}

}  // namespace

std::string stand_in::demangled(const char* name) {
  const std::unique_ptr<char, void (*)(void*)> text(abi::__cxa_demangle(name, nullptr, nullptr, nullptr),
                                                    std::free);
  return text ? text.get() : name;
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* /*kernel*/) {
  current_device("cudaFuncGetAttributes");
  *attributes = {};
  attributes->maxThreadsPerBlock = most_block_threads;
  return cudaSuccess;
}

cudaError_t cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                             std::size_t /*shared_bytes*/, cudaStream_t stream) {
  const std::string& name = kernel_names().at(kernel);
  if (grid.x == 0 || block.x == 0 || block.x > most_block_threads) fail(name + ": no GPU can run this grid");
  const std::span<const HostKernel> known = host_kernels();
  const auto found = std::find_if(known.begin(), known.end(),
                                  [&](const HostKernel& host) { return name.ends_with(host.parameters); });
  if (found == known.end()) fail(name + ": add this kernel to tests/gpu_stand_in/host_kernels.cpp");
  run_on(name.c_str(), stream, [&] { found->run(name.c_str(), arguments); });
  return cudaSuccess;
}

extern "C" {

void** __cudaRegisterFatBinary(void* /*binary*/) { return nullptr; }
void __cudaRegisterFatBinaryEnd(void** /*handle*/) {}
void __cudaUnregisterFatBinary(void** /*handle*/) {}
char __cudaInitModule(void** /*handle*/) { return 1; }
void __cudaRegisterVar(void** /*handle*/, ...) {}

void __cudaRegisterFunction(void** /*handle*/, const char* stub, char* /*code*/, const char* name, ...) {
  kernel_names()[stub] = demangled(name);
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, std::size_t shared_bytes, cudaStream_t stream) {
  next_launch = {grid, block, shared_bytes, stream};
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, std::size_t* shared_bytes, void* stream) {
  *grid = next_launch.grid;
  *block = next_launch.block;
  *shared_bytes = next_launch.shared_bytes;
  *static_cast<cudaStream_t*>(stream) = next_launch.stream;
  return cudaSuccess;
}

// CUDA 13 launches through a handle, where CUDA 12 calls cudaLaunchKernel.

cudaError_t __cudaGetKernel(const void** handle, const void* stub) {
  *handle = stub;
  return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(const void* handle, dim3 grid, dim3 block, void** arguments,
                               std::size_t shared_bytes, cudaStream_t stream) {
  return cudaLaunchKernel(handle, grid, block, arguments, shared_bytes, stream);
}

}  // extern "C"
