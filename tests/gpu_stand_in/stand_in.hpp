// A stand-in for a node with 8 GPUs, for tests alone. It runs the kernels' host bodies, so it shows that
// furrow drives several devices correctly, and says nothing of the code that nvcc makes or of a real GPU's
// speed.
//
// It is stricter than CUDA. It ends the process with a line on stderr and exit code 99 when
//   - a thread makes a call before cudaSetDevice;
//   - memory, a stream, an event, a generator or a communicator is used or freed on another device;
//   - a kernel is given a pointer to the host's memory, or the host touches a device's;
//   - the host touches a copy's buffer before it has waited for the stream.
// Work is done when it is queued, so it cannot find a race between two streams.
//
// The environment:
//   CUDA_VISIBLE_DEVICES=3,5   as for CUDA, by number
//   STAND_IN_SLOWDOWN=F        device N takes F (N + 1) times the CPU time of its work; F is 1 by default
//   STAND_IN_STALL=FILE        NCCL's second sum makes FILE, and stalls until that is removed
//   STAND_IN_STALL_HASTE=F     meanwhile the clock of the thread that waits for it runs F times as fast
//
// Devices have the node's numbers here and in messages, whichever of them are visible.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <functional>
#include <span>
#include <string>

namespace stand_in {

inline constexpr int device_count = 8;
inline constexpr std::size_t device_bytes = std::size_t{16} << 30;

[[noreturn]] void fail(const std::string& message);
std::string setting(const char* name, const char* fallback = "");

// devices.cpp

/// The device that this thread has set.
int current_device(const char* call);
/// Fails unless this thread has set `owner`, the device of the `thing` that it passes to `call`.
void check_owner(const char* call, const char* thing, int owner);

// memory.cpp

/// Where the bytes at an address of the current device really are. Null for the host's memory.
void* device_bytes_at(const char* call, const void* address, std::size_t size);
/// The same, for an address that must be the device's.
void* require_device_bytes(const char* call, const void* address, std::size_t size);
/// Turns the device addresses among a kernel argument's words into real ones.
void translate_pointers(const char* kernel, std::span<std::byte> argument);
/// Keeps the host from the pinned allocation that holds `address`, if there is one, until the result is
/// called.
std::function<void()> lock_pinned(const void* address);

// streams.cpp

/// Does `work` now. The stream is busy with it for as long as its device would take.
void run_on(const char* call, cudaStream_t stream, const std::function<void()>& work);
/// The stream is not ready until `is_over` says so.
void stall(cudaStream_t stream, std::function<bool()> is_over);

// host_kernels.cpp

struct HostKernel {
  std::string parameters;  ///< As they end the demangled name of the __global__ function.
  void (*run)(const char* name, void** arguments);
};

std::span<const HostKernel> host_kernels();

// launches.cpp

std::string demangled(const char* name);

}  // namespace stand_in
