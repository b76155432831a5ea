#include "forms/sampling_outputs.hpp"

#include <spdlog/fmt/fmt.h>

#include "furrow/parallel.hpp"
#include "report/results_csv.hpp"

namespace furrow::forms {
namespace {

constexpr std::string_view histograms_name = "histograms.csv";
constexpr std::string_view quantiles_name = "quantiles.csv";

/// A plot has so many colours. The files hold all.
constexpr u64 most_series = 7;
constexpr u64 most_mean_plots = 12;
constexpr u64 most_quantile_rows = 50;

std::string lines_of(const Sampling& sampling, u64 point, const u64* tally, bool of_histograms) {
  std::string lines;
  for (std::size_t place = 0; place < sampling.form.collectors.size(); ++place) {
    const auto& [name, kind, offset] = sampling.form.collectors[place];
    const detail::CollectorPlan& plan = sampling.collectors[point].plans[place];
    if (is_histogram(kind) != of_histograms) continue;
    if (of_histograms) {
      for (const HistogramBin& bin :
           histogram_of(tally, plan, is_weighted(kind), sampling.means.samples(tally)))
        append_csv_line(lines, sampling.sweep.row(
                                   point, {name, bin.low, bin.high, bin.weight.mean, bin.weight.std_error}));
    } else {
      for (const QuantileBin& bin :
           quantiles_of(tally, plan, is_weighted(kind), sampling.means.samples(tally)))
        append_csv_line(lines, sampling.sweep.row(point, {name, bin.value, bin.weight, bin.is_exact}));
    }
  }
  return lines;
}

/// At most `most` of 0 to `count`, evenly spread, with both ends.
std::vector<u64> spread_over(u64 count, u64 most) {
  std::vector<u64> chosen(lesser(count, most));
  for (u64 place = 1; place < chosen.size(); ++place)
    chosen[place] = place * (count - 1) / (chosen.size() - 1);
  return chosen;
}

std::string title_for(const std::string& name, u64 shown, u64 all) {
  return shown == all ? name : fmt::format("{} ({} of {} curves)", name, shown, all);
}

std::optional<double> number_in(const Value& value) {
  if (const auto* real = std::get_if<double>(&value)) return *real;
  if (const auto* whole = std::get_if<i64>(&value)) return static_cast<double>(*whole);
  if (const auto* count = std::get_if<u64>(&value)) return static_cast<double>(*count);
  return std::nullopt;
}

void add_point(Series& series, double x, const Estimate& estimate) {
  const std::optional<double> mean = number_in(estimate.mean);
  if (!mean) return;
  series.points.emplace_back(x, *mean);
  series.errors.push_back(number_in(estimate.std_error).value_or(0));
}

/// Whether no number is negative, and the others span three decades, as an error rate's do.
bool suits_logarithms(const std::vector<double>& numbers) {
  double least = HUGE_VAL;
  double most = 0;
  for (const double number : numbers) {
    if (number < 0) return false;
    if (number > 0) least = lesser(least, number);
    most = greater(most, number);
  }
  return most >= 1000 * least;
}

Plot plot_of_means(const Sampling& sampling, const Totals& totals) {
  Series means{"mean", Series::Style::bars};
  for (u64 value = 0; value < sampling.means.values; ++value)
    means.points.emplace_back(value, std::get<double>(sampling.estimate(0, totals.tally(0), value).mean));
  return {.title = "Means", .series = {means}, .categories = sampling.form.names};
}

/// Along the longest axis, with a curve for each combination of the others.
Plot plot_of_sweep(const Sampling& sampling, const Totals& totals, u64 value) {
  const Sweep& sweep = sampling.sweep;
  const auto longest =
      std::ranges::max_element(sweep.axes(), {}, [](const Sweep::Axis& axis) { return axis.values.size(); });
  const auto along = static_cast<std::size_t>(longest - sweep.axes().begin());
  const std::string& name = sampling.form.names[value];
  Plot plot{.x_label = longest->name, .y_label = "mean, with one standard error"};
  const bool has_numbers =
      std::ranges::all_of(longest->values, [](const Value& x) { return number_in(x).has_value(); });
  std::vector<std::pair<double, u64>> steps;  // x, and its place on the axis.
  for (const Value& x : longest->values) {
    steps.emplace_back(has_numbers ? number_in(x).value() : static_cast<double>(steps.size()), steps.size());
    if (!has_numbers) plot.categories.push_back(text_of(x));
  }
  std::ranges::sort(steps);
  u64 stride = 1;
  for (std::size_t later = along + 1; later < sweep.axes().size(); ++later)
    stride *= sweep.axes()[later].values.size();

  const u64 curves = sweep.points() / steps.size();
  std::vector<double> means;
  for (const u64 curve : spread_over(curves, most_series)) {
    const u64 first = curve / stride * stride * steps.size() + curve % stride;
    Series& series = plot.series.emplace_back(
        Series{curves == 1 ? name : sweep.describe(first, along), Series::Style::lines});
    for (const auto& [x, place] : steps)
      add_point(series, x,
                sampling.estimate(first + place * stride, totals.tally(first + place * stride), value));
    for (const auto& point : series.points) means.push_back(point.second);
  }
  plot.title = title_for(name, plot.series.size(), curves);
  plot.log_x = steps.front().first > 0 && suits_logarithms({steps.front().first, steps.back().first});
  plot.log_y = suits_logarithms(means);
  return plot;
}

Plot plot_of_histogram(const Sampling& sampling, const Totals& totals, std::size_t place) {
  const CollectorMember& member = sampling.form.collectors[place];
  Plot plot{.x_label = member.name, .y_label = "mean weight in a bin, with one standard error"};
  for (const u64 point : spread_over(sampling.sweep.points(), most_series)) {
    const u64* tally = totals.tally(point);
    Series& series = plot.series.emplace_back(Series{
        sampling.sweep.axes().empty() ? member.name : sampling.sweep.describe(point), Series::Style::lines});
    for (const HistogramBin& bin : histogram_of(tally, sampling.collectors[point].plans[place],
                                                is_weighted(member.kind), sampling.means.samples(tally)))
      add_point(series, bin.low / 2 + bin.high / 2, bin.weight);
  }
  plot.title = title_for("Histogram of " + member.name, plot.series.size(), sampling.sweep.points());
  return plot;
}

Table table_of_quantiles(const Sampling& sampling, const Totals& totals, std::size_t place) {
  const CollectorMember& member = sampling.form.collectors[place];
  Table table{.title = "Quantiles of " + member.name,
              .columns = sampling.sweep.columns({}),
              .note =
                  "Each is within 0.1% of the samples' own, and quantiles.csv gives any other. One that is "
                  "unknown needs more --quantile-octaves, or larger weights."};
  const std::vector<double> shares = {0.001, 0.01, 0.05, 0.25, 0.5, 0.75, 0.95, 0.99, 0.999};
  for (const double share : shares) table.columns.push_back(fmt::format("{:g}%", 100 * share));
  for (const u64 point : spread_over(sampling.sweep.points(), most_quantile_rows)) {
    const u64* tally = totals.tally(point);
    const std::vector<QuantileBin> bins =
        quantiles_of(tally, sampling.collectors[point].plans[place], is_weighted(member.kind),
                     sampling.means.samples(tally));
    if (bins.empty()) continue;
    std::vector<Value>& row = table.rows.emplace_back(sampling.sweep.row(point, {}));
    for (const double share : shares) {
      const QuantileBin& bin = quantile_in(bins, share);
      row.emplace_back(bin.is_exact ? fmt::format("{:.4g}", bin.value) : "unknown");
    }
  }
  return table;
}

}  // namespace

std::vector<std::string> collector_files(const Sampling& sampling) {
  std::vector<std::string> names;
  for (const std::string_view name : {histograms_name, quantiles_name}) {
    if (std::ranges::any_of(sampling.form.collectors, [&](const CollectorMember& member) {
          return is_histogram(member.kind) == (name == histograms_name);
        }))
      names.emplace_back(name);
  }
  return names;
}

void write_collector_file(const Sampling& sampling, std::string_view name, const Totals& totals,
                          const TextWriter& write) {
  const bool of_histograms = name == histograms_name;
  const std::vector<std::string> columns =
      of_histograms ? sampling.sweep.columns({"name", "low", "high", "mean", "std_error"})
                    : sampling.sweep.columns({"name", "value", "weight", "exact"});
  std::string header;
  append_csv_line(header, {columns.begin(), columns.end()});
  write(header);
  const auto make_lines = [&](u64 point, u64 /*end*/) -> InOrder {
    return [&write, lines = lines_of(sampling, point, totals.tally(point), of_histograms)] { write(lines); };
  };
  for_each_block_in_order(sampling.sweep.points(), make_lines, 1);
}

std::vector<Exhibit> exhibits_of(const Sampling& sampling, const Totals& totals) {
  if (sampling.sweep.axes().empty() && sampling.means.samples(totals.tally(0)) < 2) return {};
  std::vector<Exhibit> exhibits;
  if (sampling.sweep.axes().empty()) exhibits.emplace_back(plot_of_means(sampling, totals));
  for (u64 value = 0;
       !sampling.sweep.axes().empty() && value < lesser(sampling.means.values, most_mean_plots); ++value)
    exhibits.emplace_back(plot_of_sweep(sampling, totals, value));
  for (std::size_t place = 0; place < sampling.form.collectors.size(); ++place) {
    if (is_histogram(sampling.form.collectors[place].kind)) {
      exhibits.emplace_back(plot_of_histogram(sampling, totals, place));
    } else {
      exhibits.emplace_back(table_of_quantiles(sampling, totals, place));
    }
  }
  return exhibits;
}

}  // namespace furrow::forms
