#include "stream/job.hpp"

#include <spdlog/fmt/fmt.h>
#include <spdlog/fmt/ranges.h>

#include <algorithm>

#include "stream/readings.hpp"

namespace furrow::jobs {
namespace stream {
namespace {

std::vector<Function> functions_of(Options& options) {
  if (options.flag("triad_only")) return {Function::triad};
  if (options.flag("nstream_only")) return {Function::nstream};
  return {Function::copy, Function::mul, Function::add, Function::triad, Function::dot};
}

std::string label_of(const SurveyedDevice& device) {
  return fmt::format("device {}: {}, rank {} on {}", device.number, device.name, device.rank, device.host);
}

class StreamJob final : public Job {
 public:
  explicit StreamJob(Options& options)
      : settings_{functions_of(options), options.count("numtimes", 2, 100'000),
                  options.count("arraysize", 1, u64{1} << 44), options.flag("float")},
        survey_{options.has("device") ? options.count("device", 1) : 0, options.flag("list")},
        csv_(options.flag("csv")),
        binary_(options.flag("mibibytes") ? "i" : "") {}

  [[nodiscard]] Shape shape() const override {
    return {.group_units = {settings_.repetitions},
            .tally_words = static_cast<int>(settings_.time_word(settings_.repetitions, 0)),
            .item_name = "repetitions",
            .items = static_cast<double>(settings_.repetitions),
            .gpu_threads_per_unit = Shape::whole_gpu,
            .one_launch_at_a_time = true,
            .health_check = true,
            .survey = survey_};
  }

  [[nodiscard]] Kernel load(Device& device) const override { return load_bench(settings_, device); }

  [[nodiscard]] bool passed(const Totals& totals) const override {
    const std::vector<Reading> readings = readings_of(settings_, totals);
    return std::all_of(readings.begin(), readings.end(),
                       [](const Reading& reading) { return reading.is_valid(); });
  }

  [[nodiscard]] Fields summarise(const Totals& totals) const override {
    const std::vector<Reading> readings = readings_of(settings_, totals);
    std::vector<std::string> slow;
    for (const Reading& reading : readings) {
      if (reading.is_slow()) slow.push_back(label_of(reading.device));
    }
    const bool valid = passed(totals);
    return {{"valid", valid && readings.size() < totals.devices.size() ? Value() : Value(valid)},
            {"slow_devices", slow}};
  }

  [[nodiscard]] std::vector<std::string> columns() const override {
    return {
        "function",    "num_times",   "n_elements",    "sizeof", fmt::format("max_m{}bytes_per_sec", binary_),
        "min_runtime", "max_runtime", "avg_runtime",   "device", "rank",
        "host",        "name",        "share_of_peak", "flags"};
  }

  void tabulate(const Totals& totals, const RowWriter& write) const override {
    for (const Reading& reading : readings_of(settings_, totals)) {
      const std::string flags = !reading.is_valid() ? "invalid" : (reading.is_slow() ? "slow" : "");
      for (const Timing& timing : reading.timings) {
        write({timing.function, settings_.repetitions, settings_.elements, settings_.element_bytes(),
               timing.bandwidth() / mega(), timing.min_seconds, timing.max_seconds, timing.mean_seconds,
               reading.device.number, reading.device.rank, reading.device.host, reading.device.name,
               reading.peak_bandwidth > 0 ? Value(timing.bandwidth() / reading.peak_bandwidth) : Value(),
               flags});
      }
    }
  }

  [[nodiscard]] std::optional<Display> display(const Totals& totals) const override {
    const std::vector<Reading> readings = readings_of(settings_, totals);
    if (csv_) return Display{as_csv(readings), true};
    const double array = static_cast<double>(settings_.array_bytes()) / mega();
    std::string text = fmt::format(
        "Running kernels {} times\nPrecision: {}\nArray size: {:.1f} M{}B\nTotal size: {:.1f} M{}B\n",
        settings_.repetitions, settings_.single_precision ? "float" : "double", array, binary_, 3 * array,
        binary_);
    for (const Reading& reading : readings) text += '\n' + as_table(reading);
    return Display{text};
  }

  [[nodiscard]] std::vector<Exhibit> exhibits(const Totals& totals) const override {
    Plot plot{.title = "Bandwidth", .x_label = "device", .y_label = "GB/s"};
    for (const Reading& reading : readings_of(settings_, totals)) {
      plot.series.resize(reading.timings.size());
      for (std::size_t place = 0; place < reading.timings.size(); ++place) {
        plot.series[place].name = reading.timings[place].function;
        plot.series[place].style = Series::Style::bars;
        plot.series[place].points.emplace_back(plot.categories.size(),
                                               reading.timings[place].bandwidth() / 1e9);
      }
      plot.categories.push_back(std::to_string(reading.device.number));
    }
    if (plot.series.empty()) return {};
    return {plot};
  }

 private:
  [[nodiscard]] double mega() const { return binary_.empty() ? 1e6 : 0x1p20; }

  /// BabelStream's columns, and with several devices, the device's number.
  [[nodiscard]] std::string as_csv(const std::vector<Reading>& readings) const {
    const std::vector<std::string> names = columns();
    const bool several = readings.size() > 1;
    std::string text = fmt::format("{}\n", fmt::join(names.begin(), names.begin() + (several ? 9 : 8), ","));
    for (const Reading& reading : readings) {
      for (const Timing& timing : reading.timings) {
        text += fmt::format("{},{},{},{},{},{},{},{}{}\n", timing.function, settings_.repetitions,
                            settings_.elements, settings_.element_bytes(), timing.bandwidth() / mega(),
                            timing.min_seconds, timing.max_seconds, timing.mean_seconds,
                            several ? fmt::format(",{}", reading.device.number) : "");
      }
    }
    return text;
  }

  [[nodiscard]] std::string as_table(const Reading& reading) const {
    const bool has_peak = reading.peak_bandwidth > 0;
    std::vector<std::vector<std::string>> rows = {{"Function", fmt::format("M{}Bytes/sec", binary_),
                                                   "Min (sec)", "Max", "Average", has_peak ? "Of peak" : ""}};
    for (const Timing& timing : reading.timings) {
      rows.push_back(
          {timing.function, fmt::format("{:.3f}", timing.bandwidth() / mega()),
           fmt::format("{:.5f}", timing.min_seconds), fmt::format("{:.5f}", timing.max_seconds),
           fmt::format("{:.5f}", timing.mean_seconds),
           has_peak ? fmt::format("{:.1f}%", 100 * timing.bandwidth() / reading.peak_bandwidth) : ""});
    }
    std::string text = label_of(reading.device) + '\n' + format_table(rows);
    if (const Timing& first = reading.timings.front(); settings_.functions.front() == Function::triad) {
      text += fmt::format("Runtime (seconds): {:.5f}\nBandwidth (G{}B/s): {:.3f}\n",
                          first.mean_seconds * static_cast<double>(settings_.repetitions - 1), binary_,
                          first.bytes / first.mean_seconds / (binary_.empty() ? 1e9 : 0x1p30));
    }
    if (!reading.is_valid())
      text += fmt::format("Validation failed: wrong elements {}, wrong dot products {}\n",
                          reading.wrong_elements, reading.wrong_sums);
    if (reading.is_slow())
      text += fmt::format("Slow: {:.0f}% of the bandwidth of its peers\n", 100 * reading.share_of_peers);
    return text;
  }

  Settings settings_;
  Survey survey_;
  bool csv_;
  std::string binary_;  ///< The "i" of MiB, or nothing.
};

}  // namespace
}  // namespace stream

JobType stream_job() {
  constexpr Option::Kind flag = Option::Kind::flag;
  constexpr Option::Role showing = Option::Role::reading;
  return {
      .name = "stream",
      .version = 1,
      .description = "Measure and check the memory bandwidth of every device",
      .examples = {"stream", "stream --list", "stream --device 1 --float --csv"},
      .options =
          {{.name = "list", .help = "Print the devices with their numbers", .kind = flag, .role = showing},
           {.name = "device",
            .letter = 'd',
            .placeholder = "N",
            .help = "Measure this one alone, counting from 1"},
           {.name = "numtimes",
            .letter = 'n',
            .placeholder = "N",
            .help = "Repetitions; the first only warms up",
            .fallback = "100"},
           {.name = "arraysize",
            .letter = 's',
            .placeholder = "N",
            .help = "Elements in each of the three arrays",
            .fallback = "33554432"},
           {.name = "float", .help = "Use floats in place of doubles", .kind = flag},
           {.name = "triad_only", .alias = "triad-only", .help = "Run triad alone", .kind = flag},
           {.name = "nstream_only",
            .alias = "nstream-only",
            .help = "Run nstream alone",
            .kind = flag,
            .excludes = {"triad_only"}},
           {.name = "csv", .help = "Print CSV, and nothing else", .kind = flag, .role = showing},
           {.name = "mibibytes",
            .help = "Count in MiB (2^20) in place of MB (10^6)",
            .kind = flag,
            .role = showing}},
      .create = [](Options& options) { return std::make_unique<stream::StreamJob>(options); },
  };
}

}  // namespace furrow::jobs
