#include <array>
#include <limits>

#include "base/clock.hpp"
#include "device/cuda.hpp"
#include "device/executor.hpp"

namespace furrow {
namespace {

/// Two launches on two streams: the second fills the GPU while the first drains and is read back.
class GpuExecutor final : public Executor, private Device {
 public:
  GpuExecutor(int gpu, const Job& job, const Layout& layout, std::span<const double> parameters,
              LaunchShape shape, std::atomic<u64>* answers)
      : gpu_(gpu), answers_(answers), layout_(layout), host_parameters_(parameters), threads_(shape.threads) {
    // The worker's thread makes all the later calls too, and frees the members.
    cuda::check(cudaSetDevice(gpu_), "cudaSetDevice");
    const auto sms = static_cast<u64>(cuda::attribute(cudaDevAttrMultiProcessorCount, gpu));
    const auto sm_threads = static_cast<u64>(cuda::attribute(cudaDevAttrMaxThreadsPerMultiProcessor, gpu));
    max_blocks_ = shape.blocks_per_sm == 0 ? std::numeric_limits<int>::max() : sms * shape.blocks_per_sm;
    traits_.width = blocks_for(lesser(sms * sm_threads, max_blocks_ * static_cast<u64>(threads_)),
                               layout.shape().gpu_threads_per_unit);

    if (layout.shape().one_launch_at_a_time) traits_.slots = 1;

    const std::size_t words = counters + most_launch_words(layout);
    for (Slot& slot : slots_) {
      slot.stream = cuda::make_stream();
      slot.finished = cuda::make_event();
      slot.words = cuda::allocate<u64>(words);
      slot.host_words = cuda::allocate_pinned<u64>(words);
      slot.records = cuda::allocate<Record>(launch_records(layout));
      slot.pieces = cuda::allocate<Piece>(most_launch_pieces(layout));
      slot.host_pieces = cuda::allocate_pinned<Piece>(most_launch_pieces(layout));
    }
    if (!parameters.empty()) {
      parameters_ = cuda::allocate<double>(parameters.size());
      cudaStream_t stream = slots_[0].stream.get();
      cuda::check(cudaMemsetAsync(parameters_.get(), 0, parameters.size_bytes(), stream), "cudaMemsetAsync");
      cuda::check(cudaStreamSynchronize(stream), "cudaStreamSynchronize");
    }
    kernel_ = job.load(*this);
    prepared_.reset();
    prepared_words_ = 0;
  }

  [[nodiscard]] const ExecutorTraits& traits() const override { return traits_; }

  void update_parameters(const RangeSet& changed) override {
    // Copying this many that have not changed costs less than a copy of its own for the next that has.
    constexpr u64 bridged_gap = 4096;
    const cuda::Stream& stream = slots_[0].stream;
    for (auto next = changed.ranges().begin(); next != changed.ranges().end();) {
      Range places = *next++;
      while (next != changed.ranges().end() && next->begin - places.end <= bridged_gap)
        places.end = next++->end;
      cuda::copy(parameters_.get() + places.begin, &host_parameters_[places.begin],
                 places.size() * sizeof(double), stream);
    }
    // The other stream's launches read them too.
    cuda::check(cudaStreamSynchronize(stream.get()), "cudaStreamSynchronize");
  }

  void start(int slot_index, std::span<const Piece> pieces, const Record& cutoff) override {
    Slot& slot = slots_.at(static_cast<std::size_t>(slot_index));
    Launch launch = launch_over(layout_, pieces, cutoff);
    if (pieces.size() > 1) {
      std::copy(pieces.begin(), pieces.end(), slot.host_pieces.get());
      cuda::copy(slot.pieces.get(), slot.host_pieces.get(), pieces.size_bytes(), slot.stream);
      launch.device_pieces = slot.pieces.get();
    }
    launch.records.counters = slot.words.get();
    launch.tallies = slot.words.get() + counters;
    launch.parameters = parameters_.get();
    launch.records.records = slot.records.get();
    launch.threads = threads_;
    launch.max_blocks = max_blocks_;
    launch.stream = slot.stream.get();

    slot.tally_words = words_of_pieces(layout_, pieces);
    const std::size_t bytes = (counters + slot.tally_words) * sizeof(u64);
    cuda::check(cudaMemsetAsync(slot.words.get(), 0, bytes, slot.stream.get()), "cudaMemsetAsync");
    kernel_(launch);
    cuda::check(cudaGetLastError(), "the kernel's launch");
    cuda::copy(slot.host_words.get(), slot.words.get(), bytes, slot.stream);
    cuda::check(cudaEventRecord(slot.finished.get(), slot.stream.get()), "cudaEventRecord");
    slot.started = Clock::now();
  }

  LaunchResult finish(int slot_index) override {
    Slot& slot = slots_.at(static_cast<std::size_t>(slot_index));
    wait_for(slot);
    const u64 emitted = slot.host_words.get()[RecordSink::emitted];
    host_records_.resize(lesser(emitted, launch_records(layout_)));
    if (emitted > 0) {
      cuda::copy_and_wait(host_records_.data(), slot.records.get(), host_records_.size() * sizeof(Record),
                          slot.stream);
    }
    return {{slot.host_words.get() + counters, slot.tally_words},
            host_records_,
            host_records_.size() < emitted,
            slot.host_words.get()[RecordSink::faults]};
  }

 private:
  static constexpr std::size_t counters = RecordSink::counter_count;

  struct Slot {
    cuda::Stream stream;
    cuda::Event finished;
    cuda::DeviceMemory<u64> words;  // The counters, then the tallies.
    cuda::PinnedMemory<u64> host_words;
    cuda::DeviceMemory<Record> records;
    cuda::DeviceMemory<Piece> pieces;
    cuda::PinnedMemory<Piece> host_pieces;
    std::size_t tally_words = 0;
    Clock::time_point started{};
  };

  /// Waking from a sleep would be much of a brief launch's time, so after one of those the thread polls
  /// first.
  void wait_for(const Slot& slot) {
    constexpr Seconds brief{500e-6};
    const auto is_young = [&] { return Clock::now() - slot.started < brief; };
    if (last_was_brief_) {
      cudaError_t state = cudaErrorNotReady;
      while (state == cudaErrorNotReady && is_young()) state = cudaStreamQuery(slot.stream.get());
      if (state != cudaErrorNotReady) cuda::check(state, "cudaStreamQuery");
      static_cast<void>(cudaGetLastError());  // The next launch must not find "not ready" there.
    }
    cuda::check(cudaEventSynchronize(slot.finished.get()), "cudaEventSynchronize");
    last_was_brief_ = is_young();
  }

  [[nodiscard]] bool is_gpu() const override { return true; }

  [[nodiscard]] DeviceFacts describe() const override {
    std::size_t free = 0;
    std::size_t total = 0;
    cuda::check(cudaMemGetInfo(&free, &total), "cudaMemGetInfo");
    // Two transfers for each tick of a clock given in kHz, over a bus given in bits.
    const double peak = 2e3 * cuda::attribute(cudaDevAttrMemoryClockRate, gpu_) *
                        cuda::attribute(cudaDevAttrGlobalMemoryBusWidth, gpu_) / 8;
    return {.free_bytes = free, .peak_bytes_per_second = peak};
  }

  void wait(const Launch& launch) const override {
    cuda::check(cudaStreamSynchronize(static_cast<cudaStream_t>(launch.stream)), "cudaStreamSynchronize");
  }

  void prepare(const Kernel& kernel, Unit first, u64 count, std::span<u64> tally) override {
    if (prepared_words_ < tally.size()) {
      prepared_ = cuda::allocate<u64>(tally.size());
      prepared_words_ = tally.size();
    }
    const cuda::Stream& stream = slots_[0].stream;
    Launch launch = Launch{}.over(first, count, prepared_.get());
    launch.threads = threads_;
    launch.max_blocks = max_blocks_;
    launch.stream = stream.get();
    cuda::check(cudaMemsetAsync(prepared_.get(), 0, tally.size_bytes(), stream.get()), "cudaMemsetAsync");
    kernel(launch);
    cuda::check(cudaGetLastError(), "the kernel's launch");
    cuda::copy_and_wait(tally.data(), prepared_.get(), tally.size_bytes(), stream);
    if (answers_ != nullptr) ++*answers_;
  }

  void* allocate_bytes(u64 size) override {
    return memory_.emplace_back(cuda::allocate<std::byte>(size)).get();
  }

  const void* upload_bytes(std::span<const std::byte> bytes) override {
    if (bytes.empty()) return nullptr;
    void* copy = allocate_bytes(bytes.size());
    cuda::copy_and_wait(copy, bytes.data(), bytes.size(), slots_[0].stream);
    return copy;
  }

  int gpu_;
  std::atomic<u64>* answers_;
  const Layout& layout_;
  std::span<const double> host_parameters_;
  cuda::DeviceMemory<double> parameters_;
  int threads_;
  u64 max_blocks_;
  ExecutorTraits traits_ = {.slots = 2, .launch_seconds = 0.01, .loading_seconds = 0.25, .width = 1};
  std::array<Slot, 2> slots_;
  std::vector<cuda::DeviceMemory<std::byte>> memory_;
  cuda::DeviceMemory<u64> prepared_;
  std::size_t prepared_words_ = 0;
  std::vector<Record> host_records_;
  bool last_was_brief_ = false;
  Kernel kernel_;
};

}  // namespace

std::unique_ptr<Executor> make_gpu_executor(int gpu, const Job& job, const Layout& layout,
                                            std::span<const double> parameters, LaunchShape shape,
                                            std::atomic<u64>* answers) {
  return std::make_unique<GpuExecutor>(gpu, job, layout, parameters, shape, answers);
}

}  // namespace furrow
