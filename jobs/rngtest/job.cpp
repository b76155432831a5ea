#include "rngtest/job.hpp"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <numeric>

#include "rngtest/counter.hpp"
#include "rngtest/findings.hpp"

namespace furrow::jobs {
namespace rngtest {
namespace {

constexpr double false_alarm_rate = 0.01;

/// All the findings, each held to an equal share of the false-alarm rate (Bonferroni).
struct Verdict {
  std::vector<Finding> findings;

  [[nodiscard]] double threshold() const { return false_alarm_rate / static_cast<double>(findings.size()); }
  [[nodiscard]] bool fails(const Finding& finding) const { return !(finding.p_value >= threshold()); }
  [[nodiscard]] std::string word_for(const Finding& finding) const {
    return fails(finding) ? "fail" : "pass";
  }
  [[nodiscard]] i64 failures() const {
    return std::count_if(findings.begin(), findings.end(),
                         [&](const Finding& finding) { return fails(finding); });
  }
};

class RngtestJob final : public Job {
 public:
  explicit RngtestJob(Options& options) : suite_(options) {}

  [[nodiscard]] Shape shape() const override {
    Shape shape{
        .group_units = {},
        .tally_words = static_cast<int>(suite_.tally_words()),
        .max_records = suite_.plots ? suite_.cases.size() * Suite::plotted_pairs : 0,
        .item_name = "samples",
        .items = static_cast<double>(suite_.size * suite_.tests()) * static_cast<double>(suite_.cases.size()),
        .gpu_threads_per_unit = Shape::whole_gpu,
        .one_launch_at_a_time = true,
        .health_check = true};
    for (const Case& tested : suite_.cases)
      shape.group_units.push_back(blocks_for(suite_.stream_length(tested), suite_.unit_length(tested)));
    return shape;
  }

  [[nodiscard]] Kernel load(Device& device) const override { return load_counter(suite_, device); }

  [[nodiscard]] bool passed(const Totals& totals) const override { return judge(totals).failures() == 0; }

  [[nodiscard]] Fields summarise(const Totals& totals) const override {
    const Verdict& verdict = judge(totals);
    const bool any = !verdict.findings.empty();
    bool whole = true;
    for (std::size_t group = 0; group < suite_.cases.size(); ++group)
      whole = whole && is_counted(suite_, suite_.cases[group], totals.tally(group));
    return {{"verdict", verdict.failures() > 0 ? Value("fail") : (whole ? Value("pass") : Value())},
            {"tests", std::ssize(verdict.findings)},
            {"failed", verdict.failures()},
            {"threshold", any ? Value(verdict.threshold()) : Value()}};
  }

  [[nodiscard]] std::vector<std::string> columns() const override {
    return {"engine", "distribution", "test", "p_value", "verdict"};
  }

  void tabulate(const Totals& totals, const RowWriter& write) const override {
    const Verdict& verdict = judge(totals);
    for (const Finding& finding : verdict.findings)
      write({finding.tested->engine, finding.tested->distribution.name, finding.test, finding.p_value,
             verdict.word_for(finding)});
  }

  /// Every failure, and of a case with none, its lowest p-value.
  [[nodiscard]] std::optional<Display> display(const Totals& totals) const override {
    const Verdict& verdict = judge(totals);
    std::vector<std::vector<std::string>> rows = {
        {"engine", "distribution", "weakest test", "p_value", "verdict"}};
    for (auto first = verdict.findings.begin(); first != verdict.findings.end();) {
      const auto end = std::find_if(first, verdict.findings.end(),
                                    [&](const Finding& next) { return next.tested != first->tested; });
      const auto weakest = std::min_element(
          first, end, [](const Finding& a, const Finding& b) { return a.p_value < b.p_value; });
      for (; first != end; ++first) {
        if (first != weakest && !verdict.fails(*first)) continue;
        rows.push_back({first->tested->engine, first->tested->distribution.name, first->test,
                        fmt::format("{:.2g}", first->p_value), verdict.word_for(*first)});
      }
    }
    return Display{format_table(rows)};
  }

  [[nodiscard]] std::vector<Exhibit> exhibits(const Totals& totals) const override {
    const Verdict& verdict = judge(totals);
    Series p_values{"p-value"};
    for (const Finding& finding : verdict.findings)
      p_values.points.emplace_back(p_values.points.size() + 1, greater(finding.p_value, 1e-20));
    const Series threshold{"fails below",
                           Series::Style::lines,
                           {{1, verdict.threshold()}, {p_values.points.size(), verdict.threshold()}}};
    std::vector<Exhibit> exhibits = {Plot{.title = "Every test",
                                          .x_label = "row of the results",
                                          .y_label = "p-value, 1e-20 at least",
                                          .log_y = true,
                                          .series = {p_values, threshold}}};
    for (std::size_t group = 0; suite_.plots && group < suite_.cases.size(); ++group) {
      if (!suite_.cases[group].tests_order())
        exhibits.insert(exhibits.end(), {scatter(totals, group), histogram(totals, group)});
    }
    return exhibits;
  }

 private:
  /// Each output asks for it, and it takes as long as a small run's counting.
  [[nodiscard]] const Verdict& judge(const Totals& totals) const {
    if (std::ranges::equal(totals.tallies, judged_tallies_)) return verdict_;
    judged_tallies_.assign(totals.tallies.begin(), totals.tallies.end());
    verdict_ = {};
    for (std::size_t group = 0; group < suite_.cases.size(); ++group) {
      for (Finding& finding : findings_of(suite_, suite_.cases[group], totals.tally(group)))
        verdict_.findings.push_back(std::move(finding));
    }
    return verdict_;
  }

  [[nodiscard]] std::string title(std::size_t group, const char* kind) const {
    return fmt::format("{} {}: {}", suite_.cases[group].engine, suite_.cases[group].distribution.name, kind);
  }

  [[nodiscard]] Plot scatter(const Totals& totals, std::size_t group) const {
    Series pairs{"first pairs", Series::Style::dots};
    for (const Record& record : totals.records) {
      if (record[0] == group)
        pairs.points.emplace_back(bits_as<double>(record[2]), bits_as<double>(record[3]));
    }
    return {.title = title(group, "scatter"),
            .x_label = "a value",
            .y_label = "the next",
            .series = {pairs},
            .keep_script = true};
  }

  [[nodiscard]] Plot histogram(const Totals& totals, std::size_t group) const {
    constexpr u32 cells = 100;
    const Distribution& distribution = suite_.cases[group].distribution;
    const std::vector<u64> counts = coarsened<u64>(pooled_counts(suite_, totals.tally(group)), cells);
    const std::vector<double> chances = coarsened<double>(distribution.chances(), cells);
    const auto total = static_cast<double>(std::accumulate(counts.begin(), counts.end(), u64{0}));
    const Histogram range = distribution.histogram();
    Series seen{"seen", Series::Style::bars};
    Series expected{"expected", Series::Style::points};
    for (u32 cell = 1; cell <= cells; ++cell) {
      const double middle = range.low + (cell - 0.5) * Histogram::inner_cells / cells / range.cells_per_unit;
      seen.points.emplace_back(middle, counts[cell]);
      expected.points.emplace_back(middle, total * chances[cell]);
    }
    return {.title = title(group, "histogram"),
            .x_label = "value",
            .y_label = "samples",
            .series = {seen, expected},
            .keep_script = true};
  }

  Suite suite_;
  mutable std::vector<u64> judged_tallies_;
  mutable Verdict verdict_;
};

}  // namespace
}  // namespace rngtest

JobType rngtest_job() {
  return {
      .name = "rngtest",
      .version = 2,
      .description = "Test random number generators, and give a verdict",
      .examples = {"rngtest --engine furrow",
                   "rngtest --engine xorwow sobol32 --dis normal-double --size 1e6 --plots",
                   "rngtest --input words.bin"},
      .options = rngtest::suite_options(),
      .create = [](Options& options) { return std::make_unique<rngtest::RngtestJob>(options); },
  };
}

}  // namespace furrow::jobs
