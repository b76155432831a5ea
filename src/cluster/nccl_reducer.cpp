#include <nccl.h>
#include <spdlog/fmt/fmt.h>

#include "cluster/mpi.hpp"
#include "cluster/reducer.hpp"
#include "device/cuda.hpp"
#include "run/clock.hpp"

namespace furrow {
namespace {

/// For set-up and for each sum. A rank that dies is the watchdog's to find; this is for a network that NCCL
/// cannot use although MPI can.
constexpr double time_out_seconds = 300;

class NcclReducer final : public Reducer {
 public:
  NcclReducer(Cluster& cluster, int gpu) : cluster_(cluster), gpu_(gpu) {
    abandoning_on_error([&] { connect(); });
  }

  /// After a failure the peers may never answer, and the process is about to end.
  ~NcclReducer() override {
    if (std::uncaught_exceptions() > 0 || ncclCommFinalize(communicator_) == ncclInternalError) return;
    const Clock::time_point start = Clock::now();
    ncclResult_t state = ncclInProgress;
    mpi::poll_until([&] {
      return ncclCommGetAsyncError(communicator_, &state) != ncclSuccess || state != ncclInProgress ||
             seconds_since(start) > 10;
    });
    if (state == ncclSuccess) ncclCommDestroy(communicator_);
  }

  NcclReducer(const NcclReducer&) = delete;
  NcclReducer& operator=(const NcclReducer&) = delete;

  void sum_to_root(std::vector<u64>& words) override {
    abandoning_on_error([&] { all_reduce(words); });
  }

 private:
  /// Unwinding would free GPU memory, which waits for an all-reduce that may never end.
  void abandoning_on_error(const std::function<void()>& step) {
    try {
      step();
    } catch (const std::exception& error) {
      cluster_.abandon(fmt::format("GPU {}: {}", gpu_, error.what()));
    }
  }

  void connect() {
    cuda::check(cudaSetDevice(gpu_), "cudaSetDevice");
    stream_ = cuda::make_stream();
    ncclUniqueId id{};
    if (cluster_.is_root()) check(ncclGetUniqueId(&id), "ncclGetUniqueId");
    cluster_.broadcast_value(id);
    cluster_.barrier();  // A rank that is inside NCCL no longer forwards the broadcast.

    ncclConfig_t config = NCCL_CONFIG_INITIALIZER;
    config.blocking = 0;
    check(ncclCommInitRankConfig(&communicator_, cluster_.size(), id, cluster_.rank(), &config),
          "ncclCommInitRankConfig");
    await("ncclCommInitRankConfig");
    // The first sum opens the connections, which must not count as a round's time.
    std::vector<u64> ranks(1, 1);
    all_reduce(ranks);
    if (cluster_.is_root() && ranks[0] != static_cast<u64>(cluster_.size()))
      throw std::runtime_error("ncclAllReduce gave a wrong sum");
  }

  void all_reduce(std::vector<u64>& words) {
    if (words.empty()) return;
    cuda::check(cudaSetDevice(gpu_), "cudaSetDevice");
    if (words.size() > capacity_) {
      capacity_ = 2 * words.size();
      buffer_ = cuda::allocate<u64>(capacity_);
    }
    const std::size_t bytes = words.size() * sizeof(u64);
    cuda::copy(buffer_.get(), words.data(), bytes, stream_);
    check(ncclAllReduce(buffer_.get(), buffer_.get(), words.size(), ncclUint64, ncclSum, communicator_,
                        stream_.get()),
          "ncclAllReduce");
    await("ncclAllReduce");
    if (cluster_.is_root()) cuda::copy_and_wait(words.data(), buffer_.get(), bytes, stream_);
  }

  void check(ncclResult_t result, const char* call) const {
    if (result == ncclSuccess || result == ncclInProgress) return;
    throw std::runtime_error(
        fmt::format("{} failed: {}. {}", call, ncclGetErrorString(result), ncclGetLastError(communicator_)));
  }

  /// Waits until NCCL has queued the call and the stream has run it.
  void await(const char* call) const {
    const Clock::time_point start = Clock::now();
    mpi::poll_until([&] {
      ncclResult_t state = ncclSuccess;
      check(ncclCommGetAsyncError(communicator_, &state), call);
      check(state, call);
      if (seconds_since(start) > time_out_seconds) {
        throw std::runtime_error(
            fmt::format("{} took more than {:g} s; try --reduce mpi", call, time_out_seconds));
      }
      if (state == ncclInProgress) return false;
      const cudaError_t stream_state = cudaStreamQuery(stream_.get());
      if (stream_state != cudaErrorNotReady) cuda::check(stream_state, call);
      return stream_state == cudaSuccess;
    });
  }

  Cluster& cluster_;
  int gpu_;
  cuda::Stream stream_;
  cuda::DeviceMemory<u64> buffer_;
  std::size_t capacity_ = 0;
  ncclComm_t communicator_ = nullptr;
};

}  // namespace

std::unique_ptr<Reducer> make_nccl_reducer(Cluster& cluster, int gpu) {
  return std::make_unique<NcclReducer>(cluster, gpu);
}

std::string nccl_version() {
  int code = 0;
  ncclGetVersion(&code);
  return fmt::format("{}.{}.{}", code / 10000, code / 100 % 100, code % 100);
}

}  // namespace furrow
