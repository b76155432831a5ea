#include "forms/sampling.hpp"

#include <spdlog/fmt/fmt.h>

#include <future>
#include <thread>

#include "device/unit_faults.hpp"
#include "forms/compaction.hpp"
#include "forms/draws.hpp"
#include "forms/loading.hpp"
#include "furrow/hash.hpp"
#include "furrow/parallel.hpp"

namespace furrow::forms {
namespace {

/// What the limbs have room for. A mean's get a term from each unit, and a collector's from each sample.
constexpr u64 most_samples = u64{1} << 60;
constexpr u64 most_collected_samples = u64{1} << 46;

/// No watchdog runs yet.
constexpr std::chrono::seconds first_sample_patience{20};

std::optional<double> target_in(Options& options, const SamplingOptions& known) {
  if (!known.has_target || !options.has("target-error")) return std::nullopt;
  if (!options.has("samples")) options.give("samples", "1e12");
  return options.real("target-error", 1e-300, 1e300);
}

u32 octaves_in(Options& options, const SamplingOptions& known, u32 usual) {
  if (!known.has_octaves || !options.has("quantile-octaves")) return usual;
  const u64 octaves = options.count("quantile-octaves");
  if (!std::has_single_bit(octaves) || octaves < 16 || octaves > 4096)
    options.refuse("quantile-octaves", "is not a power of two from 16 to 4096");
  return static_cast<u32>(octaves);
}

/// A sweep of many points has few threads on each, and must keep its tallies small.
u64 mean_copies_for(u64 points) { return points <= 256 ? 8 : 1; }

/// All that the first samples need. Their thread may be left running, so it owns this.
struct FirstSamples {
  FormFunction function;
  Options options;  ///< They own the tables.
  Functors functors;
  FormLaunch launch;
  u64 points;
  u64 tally_words;
  std::vector<double> values;
  std::atomic<u64> taken = 0;

  void take(u64 begin, u64 end) {
    std::vector<u64> tally(tally_words);
    std::vector<u64> scratch(launch.sampling.scratch_words);
    const std::vector<double> no_pivots(values.size());
    FormLaunch own = launch;
    own.functions = functors.first();
    own.sampling.pivots = no_pivots.data();
    own.sampling.scratch = scratch.data();
    for (u64 point = begin; point < end; ++point, ++taken) {
      own.sampling.first_values = &values[point * (values.size() / points)];
      naming_units({0, 1}, [&] { run_first_item(function, own, point, tally.data()); });
    }
  }
};

/// Any finite pivot is right: a first sample that fails will fail again in its unit.
std::vector<double> pivots_from(const std::shared_ptr<FirstSamples>& first) {
  std::packaged_task<void()> task([first] {
    for_each_block(
        first->points, [&](u64 begin, u64 end) { first->take(begin, end); }, blocks_for(first->points, 64));
  });
  std::future<void> answer = task.get_future();
  std::thread(std::move(task)).detach();
  for (u64 taken = 0; answer.wait_for(first_sample_patience) != std::future_status::ready;) {
    if (std::exchange(taken, first->taken) != taken) continue;
    throw std::runtime_error(
        fmt::format("units 0 to 0: the first sample gave no answer in {} s", first_sample_patience.count()));
  }
  answer.get();
  std::ranges::replace_if(
      first->values, [](double pivot) { return !std::isfinite(pivot); }, 0);
  return first->values;
}

/// The threads of a launch that get scratch: all that a GPU can run at once, if its memory allows.
u64 scratch_threads(const Device& device, u64 words, u64 units) {
  constexpr u64 block = 1024;
  const u64 bytes = lesser(device.describe().free_bytes / 8, u64{2} << 30);
  return block * std::clamp<u64>(bytes / (words * sizeof(u64) * block), 1,
                                 lesser<u64>(512, blocks_for(units, block)));
}

}  // namespace

Sampling::Sampling(Options& options, MonteCarloForm of_form, const SamplingOptions& known)
    : form(std::move(of_form)),
      key(stream_key(options.seed("seed"), "")),
      target_error(target_in(options, known)),
      samples(options.count("samples", 2, form.collectors.empty() ? most_samples : most_collected_samples)),
      sweep(known.has_sweep ? Sweep(options, known.sweepable) : Sweep()),
      means{form.names.size(), mean_copies_for(sweep.points())} {
  const u32 octaves = octaves_in(options, known, usual_octaves(form.collectors, sweep.points()));
  Functors functors;
  Hash ranges;
  sweep.read_points(options, [&] {
    std::vector<std::byte> functor = form.function.make(options);
    collectors.emplace_back(form.collectors, functor.data(), means.words(), octaves)
        .write_to(form.collectors, functor.data());
    for (const detail::CollectorPlan& plan : collectors.back().plans)
      ranges.add(plan.low).add(plan.high).add(plan.bins);
    functors.add(functor);
  });
  if (!form.collectors.empty()) options.set_input_hash("options.collectors", ranges.value());
  options_.emplace(options);
  // NOLINTNEXTLINE(modernize-make-shared): clang 14 cannot make an aggregate with it.
  pivots = pivots_from(std::shared_ptr<FirstSamples>(
      new FirstSamples{form.function, options, std::move(functors), blank_launch(), sweep.points(),
                       std::ranges::max(collectors, {}, &CollectorPlans::tally_words).tally_words,
                       std::vector<double>(sweep.points() * means.values)}));
}

FormLaunch Sampling::blank_launch() const {
  FormLaunch launch{};
  launch.items = samples;
  launch.sampling = {
      .key = key, .mean_copies = means.copies, .draw = draw_for_lanes, .compact = compact_columns};
  for (const CollectorPlans& own : collectors) {
    launch.sampling.scratch_words = greater(launch.sampling.scratch_words, own.scratch_words);
    launch.sampling.window_words = greater(launch.sampling.window_words, static_cast<u32>(own.window_words));
  }
  return launch;
}

Kernel Sampling::load(Device& device) const {
  SharingDevice sharing(device);
  Options options = options_.value().on(sharing);
  Functors functors;
  u64 point = 0;
  sweep.for_each_point(options, [&] {
    std::vector<std::byte> functor = form.function.make(options);
    collectors[point++].write_to(form.collectors, functor.data());
    functors.add(functor);
  });
  FormLaunch own = blank_launch();
  own.functions = functors.copy_to(device);
  own.sampling.pivots = device.upload(std::span(pivots));

  // A large window serves more threads, so that as many fit on the GPU.
  constexpr u32 large_window_bytes = 24 << 10;
  GridWish wish{.shared_bytes = own.sampling.window_words * u32{sizeof(u32)}};
  if (wish.shared_bytes > large_window_bytes) wish.least_block_threads = 512;
  if (own.sampling.scratch_words > 0) {
    const u64 units = lesser<u64>(detail::SampleUnits::units_for(samples), 1 << 30) * sweep.points();
    wish.most_threads =
        device.is_gpu() ? scratch_threads(device, own.sampling.scratch_words, units) : detail::cpu_lanes;
  }
  // A GPU has a launch under way on each of its streams.
  const auto scratch_of = [&device, words = wish.most_threads * own.sampling.scratch_words,
                           known = std::make_shared<std::map<void*, u64*>>()](void* stream) {
    u64*& scratch = (*known)[stream];
    return words == 0 || scratch != nullptr ? scratch : scratch = device.allocate<u64>(words);
  };
  return bind_function(form.function, device, wish,
                       [own, scratch_of](FormLaunch& launch, const Launch& given) {
                         launch.functions = own.functions;
                         launch.items = own.items;
                         launch.sampling = own.sampling;
                         launch.sampling.scratch = scratch_of(given.stream);
                       });
}

}  // namespace furrow::forms
