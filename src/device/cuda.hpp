// Owners of CUDA resources, and the check that turns a CUDA error into an exception that names the call.
#pragma once

#include <cuda_runtime_api.h>

#include <memory>
#include <stdexcept>
#include <string>

namespace furrow::cuda {

inline void check(cudaError_t error, const char* call) {
  if (error == cudaSuccess) return;
  const char* advice = error != cudaErrorIllegalAddress
                           ? ""
                           : ". Is an index out of range, or does the function point to the host's memory? "
                             "options.array(values) uploads an array";
  throw std::runtime_error(std::string(call) + " failed: " + cudaGetErrorString(error) + " (" +
                           cudaGetErrorName(error) + ")" + advice);
}

/// A failure to release can only repeat an error that has been reported.
template <auto Release>
struct Releaser {
  template <class Handle>
  void operator()(Handle handle) const {
    static_cast<void>(Release(handle));
  }
};

template <class T>
using DeviceMemory = std::unique_ptr<T, Releaser<cudaFree>>;
template <class T>
using PinnedMemory = std::unique_ptr<T, Releaser<cudaFreeHost>>;
using Stream = std::unique_ptr<CUstream_st, Releaser<cudaStreamDestroy>>;
using Event = std::unique_ptr<CUevent_st, Releaser<cudaEventDestroy>>;

template <class T>
DeviceMemory<T> allocate(std::size_t count) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, count * sizeof(T)), "cudaMalloc");
  return DeviceMemory<T>(static_cast<T*>(memory));
}

template <class T>
PinnedMemory<T> allocate_pinned(std::size_t count) {
  void* memory = nullptr;
  check(cudaMallocHost(&memory, count * sizeof(T)), "cudaMallocHost");
  return PinnedMemory<T>(static_cast<T*>(memory));
}

/// It waits for the null stream, where a library such as cuRAND may upload its tables.
inline Stream make_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreate(&stream), "cudaStreamCreate");
  return Stream(stream);
}

/// A thread that waits for this event sleeps.
inline Event make_event() {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, cudaEventBlockingSync | cudaEventDisableTiming),
        "cudaEventCreateWithFlags");
  return Event(event);
}

inline void copy(void* to, const void* from, std::size_t bytes, const Stream& stream) {
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream.get()), "cudaMemcpyAsync");
}

inline void copy_and_wait(void* to, const void* from, std::size_t bytes, const Stream& stream) {
  copy(to, from, bytes, stream);
  check(cudaStreamSynchronize(stream.get()), "cudaStreamSynchronize");
}

inline int attribute(cudaDeviceAttr which, int gpu) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, which, gpu), "cudaDeviceGetAttribute");
  return value;
}

}  // namespace furrow::cuda
