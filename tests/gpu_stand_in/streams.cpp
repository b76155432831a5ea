// Streams, events and copies. Work is done at once, and the host gets its results only by waiting for them.
#include <algorithm>
#include <array>
#include <chrono>
#include <cstring>
#include <ctime>
#include <deque>
#include <mutex>
#include <thread>
#include <vector>

#include "stand_in.hpp"

namespace {

using namespace stand_in;
using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

/// A place in a stream's work.
struct Mark {
  Clock::time_point reached;
  std::size_t copies = 0;
};

}  // namespace

struct CUstream_st {
  int device;
  Mark end{};
  std::deque<std::function<void()>> copy_endings{};  ///< Of the last copies, which nobody has waited for.
  std::function<bool()> stall_is_over{};
};

struct CUevent_st {
  int device;
  cudaStream_t stream = nullptr;
  Mark mark{};
};

namespace {

Seconds thread_cpu_time() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

/// A device does one thing at a time, whatever the stream. Returns when it ends this one.
Clock::time_point occupy(int device, Clock::time_point queued, Seconds cpu_time) {
  static const double slowdown = std::stod(setting("STAND_IN_SLOWDOWN", "1"));
  static std::mutex mutex;
  static std::array<Clock::time_point, device_count> busy_until;
  const std::lock_guard lock(mutex);
  Clock::time_point& end = busy_until.at(static_cast<std::size_t>(device));
  end =
      std::max(end, queued) + std::chrono::duration_cast<Clock::duration>(cpu_time * slowdown * (device + 1));
  return end;
}

void check_stream(const char* call, cudaStream_t stream) {
  if (stream == nullptr) fail(std::string(call) + ": it is given the null stream");
  check_owner(call, "a stream", stream->device);
}

bool is_stalled(CUstream_st& stream) {
  if (stream.stall_is_over && stream.stall_is_over()) stream.stall_is_over = nullptr;
  return stream.stall_is_over != nullptr;
}

cudaError_t wait_for(CUstream_st& stream, Mark mark) {
  while (is_stalled(stream)) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  std::this_thread::sleep_until(mark.reached);
  for (; stream.copy_endings.size() > stream.end.copies - mark.copies; stream.copy_endings.pop_front())
    stream.copy_endings.front()();
  return cudaSuccess;
}

/// Memory that is not pinned cannot be locked, so it holds nonsense until the copy ends.
std::function<void()> copy_to_host(void* to, const void* from, std::size_t size) {
  const auto* first = static_cast<const std::byte*>(from);
  std::memset(to, 0xa5, size);
  return [to, bytes = std::vector(first, first + size), unlock = lock_pinned(to)] {
    unlock();
    std::copy(bytes.begin(), bytes.end(), static_cast<std::byte*>(to));
  };
}

}  // namespace

void stand_in::run_on(const char* call, cudaStream_t stream, const std::function<void()>& work) {
  check_stream(call, stream);
  const Clock::time_point queued = Clock::now();
  const Seconds cpu_before = thread_cpu_time();
  work();
  stream->end.reached = occupy(stream->device, queued, thread_cpu_time() - cpu_before);
}

void stand_in::stall(cudaStream_t stream, std::function<bool()> is_over) {
  stream->stall_is_over = std::move(is_over);
}

cudaError_t cudaStreamCreate(cudaStream_t* stream) {
  *stream = new CUstream_st{current_device("cudaStreamCreate")};
  return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  check_stream("cudaStreamDestroy", stream);
  delete stream;
  return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  check_stream("cudaStreamSynchronize", stream);
  return wait_for(*stream, stream->end);
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  check_stream("cudaStreamQuery", stream);
  if (is_stalled(*stream) || Clock::now() < stream->end.reached) return cudaErrorNotReady;
  return wait_for(*stream, stream->end);
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned /*flags*/) {
  *event = new CUevent_st{current_device("cudaEventCreateWithFlags")};
  return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  check_owner("cudaEventDestroy", "an event", event->device);
  delete event;
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  check_owner("cudaEventRecord", "an event", event->device);
  check_stream("cudaEventRecord", stream);
  event->stream = stream;
  event->mark = stream->end;
  return cudaSuccess;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  check_owner("cudaEventSynchronize", "an event", event->device);
  if (event->stream == nullptr) fail("cudaEventSynchronize: the event was never recorded");
  return wait_for(*event->stream, event->mark);
}

cudaError_t cudaMemsetAsync(void* address, int value, std::size_t size, cudaStream_t stream) {
  constexpr const char* call = "cudaMemsetAsync";
  check_stream(call, stream);
  std::memset(require_device_bytes(call, address, size), value, size);
  return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t size, cudaMemcpyKind /*kind*/,
                            cudaStream_t stream) {
  constexpr const char* call = "cudaMemcpyAsync";
  check_stream(call, stream);
  if (void* target = device_bytes_at(call, to, size); target == nullptr) {
    stream->copy_endings.push_back(copy_to_host(to, require_device_bytes(call, from, size), size));
  } else {
    const void* source = device_bytes_at(call, from, size);
    std::memcpy(target, source == nullptr ? from : source, size);
    if (source != nullptr) return cudaSuccess;
    stream->copy_endings.push_back(lock_pinned(from));
  }
  ++stream->end.copies;
  return cudaSuccess;
}
