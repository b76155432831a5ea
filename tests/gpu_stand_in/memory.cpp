// Device memory and pinned memory.
//
// cudaMalloc returns addresses that nothing can touch, and keeps the bytes right after them. Copies and
// kernels are given the real place.
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdint>
#include <cstring>
#include <map>
#include <mutex>

#include "stand_in.hpp"

namespace stand_in {
namespace {

enum class Kind { device, pinned };

struct Allocation {
  Kind kind;
  int device;
  std::byte* start;
  std::size_t size;
  std::size_t reserved;  ///< Whole pages, and more than `size`, so that a pointer to the end is inside.
  int locks = 0;

  [[nodiscard]] std::size_t mapped() const { return kind == Kind::device ? 2 * reserved : reserved; }
};

const auto page_size = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));

std::mutex allocations_mutex;
std::map<const std::byte*, Allocation, std::greater<>> allocations;

Allocation* allocation_at(const void* address) {
  const auto* byte = static_cast<const std::byte*>(address);
  const auto found = allocations.lower_bound(byte);
  return found != allocations.end() && byte < found->first + found->second.reserved ? &found->second
                                                                                    : nullptr;
}

/// Any other fault comes again on return, and ends the process as usual.
void explain_fault(int /*signal*/, siginfo_t* fault, void* /*context*/) {
  const Allocation* touched = allocation_at(fault->si_addr);
  if (touched == nullptr) return;
  fail(touched->kind == Kind::pinned
           ? "the host touches pinned memory before it has waited for the stream that copies it"
           : "the host touches memory of device " + std::to_string(touched->device));
}

cudaError_t allocate(const char* call, Kind kind, void** address, std::size_t size) {
  struct sigaction action {};
  action.sa_sigaction = explain_fault;
  action.sa_flags = static_cast<int>(SA_SIGINFO | SA_RESETHAND);
  sigaction(SIGSEGV, &action, nullptr);

  Allocation made{kind, current_device(call), nullptr, size, (size / page_size + 1) * page_size};
  if (size > device_bytes) return cudaErrorMemoryAllocation;
  *address = mmap(nullptr, made.mapped(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (*address == MAP_FAILED) return cudaErrorMemoryAllocation;
  made.start = static_cast<std::byte*>(*address);
  std::byte* bytes = made.start + made.mapped() - made.reserved;
  mprotect(bytes, made.reserved, PROT_READ | PROT_WRITE);
  // New memory is not zeroed. One page shows a reliance on that, and the rest costs nothing until it is used.
  std::memset(bytes, 0xa5, page_size);

  const std::lock_guard lock(allocations_mutex);
  allocations.emplace(made.start, made);
  return cudaSuccess;
}

cudaError_t release(const char* call, Kind kind, void* address) {
  const std::lock_guard lock(allocations_mutex);
  const Allocation* found = allocation_at(address);
  if (found == nullptr || found->start != address || found->kind != kind)
    fail(std::string(call) + ": the address is not one that it can free");
  check_owner(call, "memory", found->device);
  munmap(address, found->mapped());
  allocations.erase(static_cast<const std::byte*>(address));
  return cudaSuccess;
}

/// The heap, the stacks and a position-independent program all lie far above the counts that kernels are
/// given.
bool is_address(std::uintptr_t word) {
  unsigned char resident = 0;
  return word >> 40 != 0 && mincore(reinterpret_cast<void*>(word - word % page_size), 1, &resident) == 0;
}

}  // namespace

void* device_bytes_at(const char* call, const void* address, std::size_t size) {
  const std::lock_guard lock(allocations_mutex);
  const Allocation* found = allocation_at(address);
  if (found == nullptr) return nullptr;
  check_owner(call, "memory", found->device);
  const auto offset = static_cast<std::size_t>(static_cast<const std::byte*>(address) - found->start);
  if (offset + size > found->size) fail(std::string(call) + ": it reaches past the end of an allocation");
  return found->kind == Kind::device ? found->start + found->reserved + offset : nullptr;
}

void* require_device_bytes(const char* call, const void* address, std::size_t size) {
  void* bytes = device_bytes_at(call, address, size);
  if (bytes == nullptr) fail(std::string(call) + ": it is given a pointer to the host's memory");
  return bytes;
}

void translate_pointers(const char* kernel, std::span<std::byte> argument) {
  for (; argument.size() >= sizeof(void*); argument = argument.subspan(sizeof(void*))) {
    void* pointer = nullptr;
    std::memcpy(&pointer, argument.data(), sizeof pointer);
    if (!is_address(reinterpret_cast<std::uintptr_t>(pointer))) continue;
    pointer = require_device_bytes(kernel, pointer, 0);
    std::memcpy(argument.data(), &pointer, sizeof pointer);
  }
}

std::function<void()> lock_pinned(const void* address) {
  const auto add_locks = [address](int more) {
    const std::lock_guard lock(allocations_mutex);
    Allocation* found = allocation_at(address);
    if (found == nullptr) return;
    found->locks += more;
    mprotect(found->start, found->reserved, found->locks > 0 ? PROT_NONE : PROT_READ | PROT_WRITE);
  };
  add_locks(1);
  return [add_locks] { add_locks(-1); };
}

}  // namespace stand_in

using namespace stand_in;

cudaError_t cudaMalloc(void** address, std::size_t size) {
  return allocate("cudaMalloc", Kind::device, address, size);
}

cudaError_t cudaMallocHost(void** address, std::size_t size) {
  return allocate("cudaMallocHost", Kind::pinned, address, size);
}

cudaError_t cudaFree(void* address) { return release("cudaFree", Kind::device, address); }

cudaError_t cudaFreeHost(void* address) { return release("cudaFreeHost", Kind::pinned, address); }

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  *free = *total = device_bytes;
  const int device = current_device("cudaMemGetInfo");
  const std::lock_guard lock(allocations_mutex);
  for (const auto& [start, allocation] : allocations) {
    if (allocation.kind == Kind::device && allocation.device == device)
      *free -= std::min(*free, allocation.size);
  }
  return cudaSuccess;
}
