#include "pi/comparison.hpp"

#include <array>

#include "common/stopwatch.hpp"
#include "pi/batches.hpp"
#include "pi/estimate.hpp"

namespace furrow::jobs {
namespace {

struct Variant {
  const char* engine;
  std::string_view method;
  std::size_t baseline;  ///< The variant that has its engine on the CPU.
};

constexpr std::array<Variant, 10> variants = {{{"philox", "fused", 3},
                                               {"philox", "compact", 3},
                                               {"philox", "two-stage", 3},
                                               {"philox", "cpu", 3},
                                               {"xorwow", "compact", 6},
                                               {"xorwow", "two-stage", 6},
                                               {"xorwow", "cpu", 6},
                                               {"mrg32k3a", "compact", 9},
                                               {"mrg32k3a", "two-stage", 9},
                                               {"mrg32k3a", "cpu", 9}}};

/// A unit is this many samples of one variant: a few seconds on a CPU core.
constexpr u64 samples_per_part = u64{1} << 28;

/// A variant's tally is PiKernel's, and then its time.
constexpr u64 nanoseconds_word = PiKernel::tally_words;
constexpr u64 variant_words = nanoseconds_word + 1;

/// Adds the samples from `first` to `end` to a tally.
using Counter = std::function<void(const Launch&, u64 first, u64 end, u64* tally)>;

Counter fused_counter(PiKernel body, Device& device) {
  return [kernel = device.bind(body)](const Launch& launch, u64 first, u64 end, u64* tally) {
    kernel(launch.over({0, first / PiKernel::samples_per_unit},
                       blocks_for(end - first, PiKernel::samples_per_unit), tally));
  };
}

Counter batch_counter(const Variant& variant, u64 seed, Device& device) {
  const bool on_host = variant.method == "cpu";
  auto batches = std::make_shared<Batches>(curand_engine(variant.engine), seed, variant.method != "compact",
                                           on_host ? nullptr : &device);
  return [batches, on_host](const Launch& launch, u64 first, u64 end, u64* tally) {
    if (!on_host) return batches->count(launch, first, end, tally);
    std::array<u64, PiKernel::tally_words> own{};
    batches->count(Launch{}, first, end, own.data());
    for (std::size_t word = 0; word < own.size(); ++word) add_to_word(launch, tally + word, own.at(word));
  };
}

class Comparison final : public Job {
 public:
  Comparison(PiKernel fused, u64 seed)
      : fused_(fused), seed_(seed), parts_(blocks_for(fused.samples, samples_per_part)) {
    curand_engine(variants.back().engine);
  }

  [[nodiscard]] Shape shape() const override {
    return {.group_units = {variants.size() * parts_},
            .tally_words = (variants.size() + 1) * variant_words,  // The last is for warming up.
            .item_name = "samples",
            .items = static_cast<double>(fused_.samples) * variants.size(),
            .gpu_threads_per_unit = Shape::whole_gpu,
            .one_launch_at_a_time = true,
            .health_check = true,
            .survey = Survey{.device = 1}};
  }

  [[nodiscard]] Kernel load(Device& device) const override {
    std::vector<Counter> counters;
    counters.reserve(variants.size());
    for (const Variant& variant : variants)
      counters.push_back(variant.method == "fused" ? fused_counter(fused_, device)
                                                   : batch_counter(variant, seed_, device));
    return [this, &device, counters](const Launch& launch) {
      launch.for_each_unit([&](Unit unit) {
        const Counter& count = counters[unit.index / parts_];
        u64* tally = launch.tallies + unit.index / parts_ * variant_words;
        const u64 first = unit.index % parts_ * samples_per_part;
        u64* spare = launch.tallies + variants.size() * variant_words;
        if (first == 0) count(launch, 0, 1, spare);  // The first call loads the kernels.
        add_to_word(launch, tally + nanoseconds_word, nanoseconds_for(device, launch, [&] {
                      count(launch, first, lesser(first + samples_per_part, fused_.samples), tally);
                    }));
      });
    };
  }

  [[nodiscard]] Fields summarise(const Totals& totals) const override { return pi_result(totals.tally(0)); }

  [[nodiscard]] std::vector<std::string> columns() const override {
    return {"engine", "method", "pi", "std_error", "device", "seconds", "speedup"};
  }

  void tabulate(const Totals& totals, const RowWriter& write) const override {
    for (std::size_t place = 0; place < variants.size() && is_done(totals, place); ++place) {
      const Variant& variant = variants.at(place);
      const PiEstimate estimate(totals.tally(0) + place * variant_words);
      write({variant.engine, std::string(variant.method), estimate.pi, estimate.std_error,
             variant.method == "cpu" ? "one CPU core" : totals.devices.front().name, seconds(totals, place),
             is_done(totals, variant.baseline) ? Value(speedup(totals, place)) : Value()});
    }
  }

  [[nodiscard]] std::vector<Exhibit> exhibits(const Totals& totals) const override {
    if (!is_done(totals, variants.size() - 1)) return {};
    Plot plot{.title = "Speed-up over the same engine on one CPU core",
              .y_label = "speed-up",
              .categories = {"philox", "xorwow", "mrg32k3a"}};
    for (const char* method : {"cpu", "two-stage", "compact", "fused"}) {
      Series& series = plot.series.emplace_back(Series{method, Series::Style::bars});
      for (std::size_t place = 0; place < variants.size(); ++place) {
        if (variants.at(place).method == method)
          series.points.emplace_back(series.points.size(), speedup(totals, place));
      }
    }
    return {plot};
  }

 private:
  [[nodiscard]] bool is_done(const Totals& totals, std::size_t place) const {
    return totals.tally(0)[place * variant_words + PiKernel::samples_word] == fused_.samples;
  }
  static double seconds(const Totals& totals, std::size_t place) {
    return static_cast<double>(totals.tally(0)[place * variant_words + nanoseconds_word]) / 1e9;
  }
  static double speedup(const Totals& totals, std::size_t place) {
    return seconds(totals, variants.at(place).baseline) / seconds(totals, place);
  }

  PiKernel fused_;
  u64 seed_;
  u64 parts_;
};

}  // namespace

std::unique_ptr<Job> pi_comparison(PiKernel fused, u64 seed) {
  return std::make_unique<Comparison>(fused, seed);
}

}  // namespace furrow::jobs
