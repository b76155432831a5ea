#include "stream/bench.hpp"

#include <spdlog/fmt/fmt.h>

#include <cmath>

#include "common/counting.hpp"
#include "common/stopwatch.hpp"
#include "furrow/error.hpp"

namespace furrow::jobs::stream {
namespace {

/// Each repetition shrinks the arrays by 4%. After a thousand, a product of floats would be too small to
/// check.
constexpr u64 repetitions_per_fill = 500;

template <class Real>
class Bench {
 public:
  Bench(const Settings& settings, Device& device)
      : settings_(settings), device_(device), facts_(device.describe()) {
    const u64 packets = blocks_for(settings.elements, Packet<Real>::size);
    const auto array = [&] { return device.allocate<Packet<Real>>(packets); };
    arrays_ = {array(), array(), array(), packets};
    gpu_sum_ = device.allocate<double>(1);
  }

  void operator()(const Launch& launch) {
    launch.for_each_unit([&](Unit unit) { repeat(launch, unit.index, launch.tally_of(unit.group)); });
  }

 private:
  void repeat(const Launch& launch, u64 repetition, u64* tally) {
    if (repetition == 0) {
      add_to_word(launch, tally + Settings::peak_bytes_per_second,
                  static_cast<u64>(facts_.peak_bytes_per_second));
      add_to_word(launch, tally + Settings::threads, static_cast<u64>(facts_.threads));
      for_each_index(launch, 1, Clear{gpu_sum_});
    }
    if (repetition % repetitions_per_fill == 0) {
      for_each_packet(launch, Fill<Real>{arrays_});
      right_ = {};
    }
    for (std::size_t place = 0; place < settings_.functions.size(); ++place) {
      const Function function = settings_.functions[place];
      add_to_word(launch, tally + settings_.time_word(repetition, place),
                  nanoseconds_for(device_, launch, [&] { start(launch, function); }));
      right_.apply(function);
      if (function == Function::dot && !is_right_product(take_sum(launch)))
        add_to_word(launch, tally + Settings::wrong_sums, 1);
    }
    if ((repetition + 1) % repetitions_per_fill == 0 || repetition + 1 == settings_.repetitions) {
      start_sum(launch, Wrong<Real>{arrays_, right_});
      add_to_word(launch, tally + Settings::wrong_elements, static_cast<u64>(take_sum(launch)));
    }
  }

  void start(const Launch& launch, Function function) {
    switch (function) {
      case Function::copy:
        return for_each_packet(launch, Apply<Real, Function::copy>{arrays_});
      case Function::mul:
        return for_each_packet(launch, Apply<Real, Function::mul>{arrays_});
      case Function::add:
        return for_each_packet(launch, Apply<Real, Function::add>{arrays_});
      case Function::triad:
        return for_each_packet(launch, Apply<Real, Function::triad>{arrays_});
      case Function::nstream:
        return for_each_packet(launch, Apply<Real, Function::nstream>{arrays_});
      case Function::dot:
        return start_sum(launch, Product<Real>{arrays_});
    }
  }

  /// Each addition may round by 1.1e-16 of the sum, and a packet of floats by 3e-7 of its part.
  [[nodiscard]] bool is_right_product(double sum) const {
    const auto packets = static_cast<double>(arrays_.packets);
    const double right = static_cast<double>(right_.a) * right_.b * packets * Packet<Real>::size;
    return std::fabs(sum - right) <= right * (8 * std::numeric_limits<Real>::epsilon() + 1.2e-16 * packets);
  }

  /// A static schedule gives each CPU thread the same pages in every step, from the first touch on.
  template <class Step>
  void for_each_packet(const Launch& launch, const Step step) const {
    const u64 packets = arrays_.packets;
    if (device_.is_gpu()) return for_each_index(launch, packets, step);
#pragma omp parallel for schedule(static) num_threads(facts_.threads) firstprivate(step)
    for (u64 packet = 0; packet < packets; ++packet) step(packet);
  }

  template <class Term>
  void start_sum([[maybe_unused]] const Launch& launch, const Term term) {
    const u64 packets = arrays_.packets;
#ifdef FURROW_WITH_CUDA
    if (device_.is_gpu()) return sum_on_gpu(launch, packets, term, gpu_sum_);
#endif
    double sum = 0;
#pragma omp parallel for simd schedule(static) num_threads(facts_.threads) firstprivate(term) reduction(+ : sum)
    for (u64 packet = 0; packet < packets; ++packet) sum += term(packet);
    cpu_sum_ = sum;
  }

  double take_sum([[maybe_unused]] const Launch& launch) {
#ifdef FURROW_WITH_CUDA
    if (device_.is_gpu()) return take_from_gpu(launch, gpu_sum_);
#endif
    return cpu_sum_;
  }

  const Settings& settings_;
  const Device& device_;
  DeviceFacts facts_;
  Arrays<Real> arrays_{};
  Elements<Real> right_;
  double* gpu_sum_ = nullptr;
  double cpu_sum_ = 0;
};

}  // namespace

Kernel load_bench(const Settings& settings, Device& device) {
  const auto array = static_cast<double>(settings.array_bytes());
  if (const auto free = static_cast<double>(device.describe().free_bytes); 3 * array > free) {
    throw InputError(fmt::format(
        "three arrays of {:.1f} MB need {:.1f} MB, and {:.1f} MB are free for this device; lower --arraysize",
        array / 1e6, 3 * array / 1e6, free / 1e6));
  }
  if (settings.single_precision) return Bench<float>(settings, device);
  return Bench<double>(settings, device);
}

}  // namespace furrow::jobs::stream
