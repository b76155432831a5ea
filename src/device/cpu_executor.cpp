#include <memory_resource>

#include "base/host.hpp"
#include "device/executor.hpp"

namespace furrow {
namespace {

class CpuExecutor final : public Executor, private Device {
 public:
  CpuExecutor(DeviceSpec device, const Job& job, const Layout& layout, std::span<const double> parameters,
              std::atomic<u64>* answers)
      : spec_(std::move(device)),
        answers_(answers),
        layout_(layout),
        parameters_(parameters.empty() ? nullptr : parameters.data()),
        records_(allocate<Record>(launch_records(layout))),
        kernel_(job.load(*this)) {}

  [[nodiscard]] const ExecutorTraits& traits() const override { return traits_; }

  void update_parameters(const RangeSet& /*changed*/) override {}

  void start(int /*slot*/, std::span<const Piece> pieces, const Record& cutoff) override {
    Launch launch = launch_over(layout_, pieces, cutoff);
    tallies_.assign(words_of_pieces(layout_, pieces), 0);
    counters_ = {};
    launch.device_pieces = launch.host_pieces;
    launch.tallies = tallies_.data();
    launch.parameters = parameters_;
    launch.records.records = records_;
    launch.records.counters = counters_.items;
    kernel_(launch);
  }

  LaunchResult finish(int /*slot*/) override {
    const u64 emitted = counters_[RecordSink::emitted];
    const u64 kept = lesser(emitted, launch_records(layout_));
    return {tallies_, {records_, kept}, kept < emitted, counters_[RecordSink::faults]};
  }

 private:
  [[nodiscard]] bool is_gpu() const override { return false; }
  const void* upload_bytes(std::span<const std::byte> bytes) override { return bytes.data(); }
  [[nodiscard]] DeviceFacts describe() const override {
    return {spec_.threads, available_memory(spec_.memory_sharers)};
  }
  void wait(const Launch& /*launch*/) const override {}
  void prepare(const Kernel& kernel, Unit first, u64 count, std::span<u64> tally) override {
    Device::prepare(kernel, first, count, tally);
    if (answers_ != nullptr) ++*answers_;
  }

  /// Pages that are never touched cost no memory.
  void* allocate_bytes(u64 size) override { return memory_.allocate(size, cache_line); }

  static constexpr std::size_t cache_line = 64;
  static constexpr ExecutorTraits traits_ = {
      .slots = 1, .launch_seconds = 0.002, .loading_seconds = 0.002, .width = 1};

  DeviceSpec spec_;
  std::atomic<u64>* answers_;
  const Layout& layout_;
  const double* parameters_;
  std::pmr::monotonic_buffer_resource memory_;
  std::vector<u64> tallies_;
  Record* records_;
  Array<u64, RecordSink::counter_count> counters_{};
  Kernel kernel_;
};

}  // namespace

std::unique_ptr<Executor> make_cpu_executor(const DeviceSpec& device, const Job& job, const Layout& layout,
                                            std::span<const double> parameters, std::atomic<u64>* answers) {
  return std::make_unique<CpuExecutor>(device, job, layout, parameters, answers);
}

}  // namespace furrow
