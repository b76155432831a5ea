#include <nccl.h>
#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <utility>

#include "base/clock.hpp"
#include "cluster/mpi.hpp"
#include "cluster/reducer.hpp"
#include "device/cuda.hpp"

namespace furrow {
namespace {

/// For set-up and for each sum. A rank that dies is the watchdog's to find; this is for a network that NCCL
/// cannot use although MPI can.
constexpr double time_out_seconds = 300;
constexpr double tear_down_seconds = 10;

/// Polls `is_done`, and returns false if the process has run for `seconds` without its coming true.
bool poll_for(double seconds, const std::function<bool()>& is_done) {
  // Polls are milliseconds apart. A longer gap means that the process was suspended, which is not NCCL's
  // fault.
  constexpr Seconds longest_gap{0.1};
  Seconds waited{0};
  Clock::time_point last_poll = Clock::now();
  bool done = false;
  mpi::poll_until([&] {
    const Clock::time_point now = Clock::now();
    waited += std::min<Seconds>(now - std::exchange(last_poll, now), longest_gap);
    done = is_done();
    return done || waited.count() > seconds;
  });
  return done;
}

class NcclReducer final : public Reducer {
 public:
  NcclReducer(Cluster& cluster, int gpu) : cluster_(cluster), gpu_(gpu) {
    abandoning_on_error([&] { connect(); });
  }

  ~NcclReducer() override {
    static_cast<void>(cudaSetDevice(gpu_));  // This thread may have used another GPU since the last sum.
    if (std::uncaught_exceptions() > 0) {
      give_up();
      return;
    }
    if (ncclCommFinalize(communicator_) == ncclInternalError) return;
    ncclResult_t state = ncclInProgress;
    poll_for(tear_down_seconds, [&] {
      return ncclCommGetAsyncError(communicator_, &state) != ncclSuccess || state != ncclInProgress;
    });
    if (state == ncclSuccess) ncclCommDestroy(communicator_);
  }

  NcclReducer(const NcclReducer&) = delete;
  NcclReducer& operator=(const NcclReducer&) = delete;

  void sum_to_root(TallyList& tallies, const RangeSet& touched) override {
    tallies.widen_to(touched);
    abandoning_on_error([&] { all_reduce(tallies.words); });
  }

 private:
  /// After a failure the peers may never answer. A process that is about to end need not tidy up.
  void give_up() {
    if (communicator_ != nullptr && !cluster_.ends_its_process())
      ncclCommAbort(std::exchange(communicator_, nullptr));
  }

  /// Unwinding frees GPU memory, which would wait for an all-reduce that may never end.
  void abandoning_on_error(const std::function<void()>& step) {
    try {
      step();
    } catch (const std::exception& error) {
      try {
        cluster_.abandon(fmt::format("GPU {}: {}", gpu_, error.what()));
      } catch (const ClusterError&) {
        give_up();
        throw;
      }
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
    const bool ended = poll_for(time_out_seconds, [&] {
      cluster_.check();
      ncclResult_t state = ncclSuccess;
      check(ncclCommGetAsyncError(communicator_, &state), call);
      check(state, call);
      if (state == ncclInProgress) return false;
      const cudaError_t stream_state = cudaStreamQuery(stream_.get());
      if (stream_state != cudaErrorNotReady) cuda::check(stream_state, call);
      return stream_state == cudaSuccess;
    });
    if (!ended) {
      throw std::runtime_error(
          fmt::format("{} took more than {:g} s; try --reduce mpi", call, time_out_seconds));
    }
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
