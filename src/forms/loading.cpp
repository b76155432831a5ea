#include "forms/loading.hpp"

#include <spdlog/fmt/fmt.h>

namespace furrow::forms {
namespace {

constexpr u64 warp_threads = 32;

FormLaunch form_launch_of(const Launch& launch) {
  return {launch.units,         launch.piece_count, launch.first_piece,
          launch.device_pieces, launch.tallies,     launch.records};
}

GpuGrid grid_for(const Launch& launch, const GridWish& wish, int most_block_threads) {
  const u64 wanted = greater(static_cast<u64>(launch.threads), wish.least_block_threads);
  const u64 threads = warp_threads * std::clamp<u64>(static_cast<u64>(most_block_threads) / warp_threads, 1,
                                                     blocks_for(wanted, warp_threads));
  const u64 blocks = std::min({blocks_for(launch.units * wish.threads_per_unit, threads), launch.max_blocks,
                               wish.most_threads / threads});
  return {static_cast<unsigned>(blocks), static_cast<unsigned>(threads), wish.shared_bytes, launch.stream};
}

}  // namespace

const void* SharingDevice::upload_bytes(std::span<const std::byte> bytes) {
  const auto [place, is_new] = copies_.try_emplace({bytes.data(), bytes.size()});
  if (is_new) place->second = device_.upload(bytes);
  return place->second;
}

void Functors::add(std::span<const std::byte> functor) {
  if (count_ > 0 && functor.size() != size_) throw std::logic_error("a function's size must not vary");
  size_ = functor.size();
  lines_.resize(blocks_for((count_ + 1) * size_ + 1, sizeof(Line)));
  std::ranges::copy(functor, at(count_++));
}

const void* Functors::copy_to(Device& device) const {
  if (device.is_gpu()) return device.upload(std::span(lines_));
  Line* copy = device.allocate<Line>(lines_.size());
  std::ranges::copy(lines_, copy);
  return copy;
}

Kernel bind_function(const FormFunction& function, const Device& device, GridWish wish,
                     std::function<void(FormLaunch&, const Launch&)> complete) {
  if (device.is_gpu() && !function.load_on_gpu)
    throw InputError(
        "the job's function was not compiled for a GPU; build it with furrow_add_job, or give --cpu");
  return [wish, complete = std::move(complete), on_cpu = function.on_cpu,
          on_gpu = device.is_gpu() ? function.load_on_gpu() : GpuEntry{}](const Launch& launch) {
    FormLaunch own = form_launch_of(launch);
    complete(own, launch);
    on_gpu.start ? on_gpu.start(own, grid_for(launch, wish, on_gpu.most_threads)) : on_cpu(own);
  };
}

u64 run_first_item(const FormFunction& function, FormLaunch launch, u64 group, u64* tally, Record* record) {
  Array<u64, RecordSink::counter_count> counters{};
  launch.units = 1;
  launch.piece_count = 1;
  launch.first_piece = {{group, 0}, 1, 0, 0};
  launch.tallies = tally;
  launch.records = {
      {~u64{0}, ~u64{0}, ~u64{0}, ~u64{0}}, record, record != nullptr ? 1U : 0U, counters.items};
  function.on_cpu(launch);
  return counters[RecordSink::faults];
}

std::string fault_message(const FormFunction& function, u64 cause) {
  using detail::FaultCause;
  if (cause == RecordSink::not_finite) return {};
  switch (const u32 code = FaultCause::of(cause).code) {
    case FaultCause::collected_nan:
      return "a NaN was added to a collector";
    case FaultCause::histogram_weight:
      return "the weights that were added to a histogram's bin are NaN, or above 1e19 in size; scale them "
             "down";
    case FaultCause::quantile_weight:
      return "a weight that was added to quantiles is not from 0 to 4e9";
    case FaultCause::nan_score:
      return "the score is NaN";
    default:
      return code - 1 < function.faults.size() ? function.faults[code - 1]
                                               : fmt::format("the function raised fault {}", code);
  }
}

}  // namespace furrow::forms
