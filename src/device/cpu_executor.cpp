#include "device/executor.hpp"

namespace furrow {
namespace {

class CpuExecutor final : public Executor, private Device {
 public:
  CpuExecutor(const Job& job, const Layout& layout)
      : layout_(layout),
        records_(std::make_unique_for_overwrite<Record[]>(
            launch_records(layout))),  // NOLINT(modernize-avoid-c-arrays)
        kernel_(job.load(*this)) {}

  [[nodiscard]] const ExecutorTraits& traits() const override { return traits_; }

  void start(int /*slot*/, Range units, const Record& cutoff) override {
    Launch launch = launch_over(layout_, units, cutoff);
    tallies_.assign(launch.groups * layout_.tally_words(), 0);
    record_count_ = 0;
    launch.group_starts = layout_.group_starts().data();
    launch.tallies = tallies_.data();
    launch.records.records = records_.get();
    launch.records.count = &record_count_;
    kernel_(launch);
  }

  LaunchResult finish(int /*slot*/) override {
    const u64 kept = lesser(record_count_, launch_records(layout_));
    return {tallies_, {records_.get(), kept}, kept < record_count_};
  }

 private:
  [[nodiscard]] bool is_gpu() const override { return false; }
  const void* upload_bytes(std::span<const std::byte> bytes) override { return bytes.data(); }

  static constexpr ExecutorTraits traits_ = {.slots = 1, .launch_seconds = 0.002, .width = 1};

  const Layout& layout_;
  std::vector<u64> tallies_;
  std::unique_ptr<Record[]> records_;  // NOLINT(modernize-avoid-c-arrays): untouched pages cost no memory
  u64 record_count_ = 0;
  Kernel kernel_;
};

}  // namespace

std::unique_ptr<Executor> make_cpu_executor(const Job& job, const Layout& layout) {
  return std::make_unique<CpuExecutor>(job, layout);
}

}  // namespace furrow
