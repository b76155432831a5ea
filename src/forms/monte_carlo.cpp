#include "furrow/monte_carlo.hpp"

#include <spdlog/fmt/fmt.h>

#include <boost/multiprecision/cpp_bin_float.hpp>
#include <future>
#include <set>
#include <thread>

#include "device/unit_faults.hpp"
#include "forms/defaults.hpp"

namespace furrow::detail {
namespace {

using Wide = boost::multiprecision::cpp_bin_float_50;

/// What the limbs have room for.
constexpr u64 most_samples = u64{1} << 60;

/// No watchdog runs yet. A unit of such samples would take hours.
constexpr std::chrono::seconds first_sample_patience{20};

/// The first sample. Any finite pivot is right: one that is not will fail again in its unit.
std::vector<double> pivots_of(Options& options, const MeanFunction& function, u64 key) {
  const std::function<std::vector<double>()> first_sample = function.read(options, key);
  // The thread may be left running, so it holds a copy of the options, which own the tables.
  std::packaged_task<std::vector<double>()> task([first_sample, options] {
    std::vector<double> values;
    naming_units({0, 1}, [&] { values = first_sample(); });
    return values;
  });
  std::future<std::vector<double>> answer = task.get_future();
  std::thread(std::move(task)).detach();
  if (answer.wait_for(first_sample_patience) != std::future_status::ready) {
    throw std::runtime_error(
        fmt::format("units 0 to 0: the first sample gave no answer in {} s", first_sample_patience.count()));
  }
  std::vector<double> pivots = answer.get();
  std::replace_if(
      pivots.begin(), pivots.end(), [](double pivot) { return !std::isfinite(pivot); }, 0);
  return pivots;
}

Sampling sampling_of(Options& options, const MeanFunction& function) {
  const u64 key = stream_key(options.seed("seed"), "");
  return {key, options.count("samples", 2, most_samples), pivots_of(options, function, key)};
}

void check_names(const std::vector<std::string>& names, std::size_t values) {
  if (names.size() != values)
    throw std::logic_error(
        fmt::format("the function returns {} values, and {} are named", values, names.size()));
  std::set<std::string> keys = {"samples"};
  for (const std::string& name : names) {
    for (const std::string& key : {name, name + "_std_error"}) {
      if (!keys.insert(key).second)
        throw std::logic_error(fmt::format("the result would hold {} twice; rename the value {}", key, name));
    }
  }
}

class MonteCarloJob final : public Job {
 public:
  MonteCarloJob(Options& options, std::vector<std::string> names, const MeanFunction& function)
      : names_(std::move(names)),
        function_(function),
        sampling_(sampling_of(options, function)),
        options_(options) {}

  [[nodiscard]] Shape shape() const override {
    return {.group_units = {blocks_for(sampling_.samples, MeanTally::samples_per_unit)},
            .tally_words = static_cast<int>(MeanTally::copies * copy_words()),
            .item_name = "samples",
            .items = static_cast<double>(sampling_.samples)};
  }

  [[nodiscard]] Kernel load(Device& device) const override {
    Options options = options_.on(device);
    return function_.load(options, device, sampling_);
  }

  [[nodiscard]] std::optional<Growth> growth_from(const Job& smaller) const override {
    const u64 before = static_cast<const MonteCarloJob&>(smaller).sampling_.samples;
    if (before > sampling_.samples) return std::nullopt;
    return Growth{[before](std::size_t /*group*/) { return before / MeanTally::samples_per_unit; }};
  }

  [[nodiscard]] std::vector<double> basis() const override { return sampling_.pivots; }

  [[nodiscard]] Fields summarise(const Totals& totals) const override {
    Fields fields = {{"samples", samples(totals)}};
    for (std::size_t value = 0; value < names_.size(); ++value) {
      const auto [mean, error] = estimate(totals, value);
      fields.insert(fields.end(), {{names_[value], mean}, {names_[value] + "_std_error", error}});
    }
    return fields;
  }

  [[nodiscard]] std::vector<std::string> columns() const override {
    return {"name", "mean", "std_error", "samples"};
  }

  void tabulate(const Totals& totals, const RowWriter& write) const override {
    for (std::size_t value = 0; value < names_.size(); ++value) {
      const auto [mean, error] = estimate(totals, value);
      write({names_[value], mean, error, samples(totals)});
    }
  }

  [[nodiscard]] std::vector<Exhibit> exhibits(const Totals& totals) const override {
    if (samples(totals) < 2) return {};
    Series means{"mean", Series::Style::bars};
    for (std::size_t value = 0; value < names_.size(); ++value)
      means.points.emplace_back(value, std::get<double>(estimate(totals, value).first));
    return {Plot{.title = "Means", .series = {means}, .categories = names_}};
  }

 private:
  [[nodiscard]] u64 copy_words() const { return MeanTally::copy_words(names_.size()); }

  [[nodiscard]] u64 samples(const Totals& totals) const {
    u64 count = 0;
    for (u64 copy = 0; copy < MeanTally::copies; ++copy)
      count += totals.tally(0)[copy * copy_words() + MeanTally::samples];
    return count;
  }

  [[nodiscard]] Wide sum_at(const Totals& totals, u64 word) const {
    Wide sum = 0;
    for (u64 limb = ExactSum::words; limb-- > 0;) {
      sum = ldexp(sum, ExactSum::limb_bits);
      for (u64 copy = 0; copy < MeanTally::copies; ++copy)
        sum += static_cast<i64>(totals.tally(0)[copy * copy_words() + word + limb]);
    }
    return ldexp(sum, ExactSum::lowest_exponent);
  }

  /// The mean and its standard error.
  [[nodiscard]] std::pair<Value, Value> estimate(const Totals& totals, std::size_t value) const {
    const u64 count = samples(totals);
    if (count < 2) return {};
    const Wide gap = sum_at(totals, MeanTally::sum(value)) / count;
    const Wide variance = sum_at(totals, MeanTally::squares(value)) / count - gap * gap;
    const auto mean = static_cast<double>(gap + sampling_.pivots[value]);
    // The samples differ by so little that their squares have lost their digits, so the error is unknown.
    if (gap != 0 && variance < 1e-310) return {mean, {}};
    return {mean,
            variance > 0 ? static_cast<double>(boost::multiprecision::sqrt(variance / (count - 1))) : 0.0};
  }

  std::vector<std::string> names_;
  MeanFunction function_;
  Sampling sampling_;
  Options options_;
};

}  // namespace

JobType monte_carlo_job(JobType type, std::vector<std::string> names, MeanFunction function) {
  add_missing_options(
      type, {{.name = "samples",
              .placeholder = "N",
              .help = "Samples to take",
              .fallback = "1e7",
              .role = Option::Role::size},
             {.name = "seed", .placeholder = "N", .help = "Seed of the random numbers", .fallback = "1"}});
  type.create = [names = std::move(names), function = std::move(function)](Options& options) {
    check_names(names, function.values);
    return std::make_unique<MonteCarloJob>(options, names, function);
  };
  return type;
}

}  // namespace furrow::detail
