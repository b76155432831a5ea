// The CUDA runtime can load such code only from 12.8, so this calls the driver. It is opened late, so that
// the package imports on a machine without one. The runtime's context and streams are the driver's own.
#include "python/gpu_module.hpp"

#ifdef FURROW_WITH_CUDA
#include <cuda.h>
#include <dlfcn.h>
#include <spdlog/fmt/fmt.h>

#include <array>

#include "device/devices.hpp"

namespace furrow::binding {
namespace {

void* driver_function(const char* name) {
  static void* const driver = dlopen("libcuda.so.1", RTLD_NOW);
  void* function = driver == nullptr ? nullptr : dlsym(driver, name);
  if (function == nullptr) throw std::runtime_error(fmt::format("the NVIDIA driver has no {}", name));
  return function;
}

// None of the functions that it is used for has a second version, to which cuda.h would rename it.
#define FURROW_DRIVER(name) reinterpret_cast<decltype(&(name))>(driver_function(#name))

void check_driver(CUresult result, const char* call) {
  if (result == CUDA_SUCCESS) return;
  const char* text = nullptr;
  FURROW_DRIVER(cuGetErrorString)(result, &text);
  throw std::runtime_error(fmt::format(
      "{} failed: {} ({})", call, text == nullptr ? "an unknown error" : text, static_cast<int>(result)));
}

int architecture_of(CUdevice device) {
  const auto attribute = [&](CUdevice_attribute which) {
    int value = 0;
    check_driver(FURROW_DRIVER(cuDeviceGetAttribute)(&value, which, device), "cuDeviceGetAttribute");
    return value;
  };
  return 10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
         attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
}

}  // namespace

int first_gpu_architecture() {
  if (visible_gpus().gpus.empty()) return 0;
  CUdevice device = 0;
  check_driver(FURROW_DRIVER(cuDeviceGet)(&device, 0), "cuDeviceGet");
  return architecture_of(device);
}

GpuEntry load_on_current_gpu(const std::function<std::string(int)>& code_for) {
  CUdevice device = 0;
  check_driver(FURROW_DRIVER(cuCtxGetDevice)(&device), "cuCtxGetDevice");
  // A driver that loads lazily may read the code as late as the first launch.
  const auto code = std::make_shared<const std::string>(code_for(architecture_of(device)));
  CUmodule loaded = nullptr;
  check_driver(FURROW_DRIVER(cuModuleLoadData)(&loaded, code->c_str()), "cuModuleLoadData");
  // The same thread drops it. After a fault, a launch may still be under way then.
  const std::shared_ptr<CUmod_st> module(loaded, [code, wait = FURROW_DRIVER(cuCtxSynchronize),
                                                  unload = FURROW_DRIVER(cuModuleUnload)](CUmodule done) {
    wait();
    unload(done);
  });

  CUfunction entry = nullptr;
  check_driver(FURROW_DRIVER(cuModuleGetFunction)(&entry, loaded, "furrow_entry"), "cuModuleGetFunction");
  int most_threads = 0;
  check_driver(
      FURROW_DRIVER(cuFuncGetAttribute)(&most_threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, entry),
      "cuFuncGetAttribute");
  const auto start = [module, entry, launch_kernel = FURROW_DRIVER(cuLaunchKernel)](FormLaunch launch,
                                                                                    const GpuGrid& grid) {
    std::array<void*, 1> arguments = {&launch};
    check_driver(launch_kernel(entry, grid.blocks, 1, 1, grid.threads, 1, 1, grid.shared_bytes,
                               static_cast<CUstream>(grid.stream), arguments.data(), nullptr),
                 "cuLaunchKernel");
  };
  return {most_threads, start};
}

}  // namespace furrow::binding

#else

int furrow::binding::first_gpu_architecture() { return 0; }

furrow::GpuEntry furrow::binding::load_on_current_gpu(const std::function<std::string(int)>& /*code_for*/) {
  throw std::logic_error("furrow was built without CUDA");
}

#endif
