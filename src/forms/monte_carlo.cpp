// The Job of furrow::monte_carlo. Each point of a sweep is a group.
#include "furrow/monte_carlo.hpp"

#include <spdlog/fmt/fmt.h>

#include <bit>
#include <set>

#include "base/format.hpp"
#include "forms/defaults.hpp"
#include "forms/first_form.hpp"
#include "forms/loading.hpp"
#include "forms/sampling_outputs.hpp"

namespace furrow {
namespace forms {
namespace {

using detail::SampleUnits;

void check_names(const MonteCarloForm& form) {
  std::set<std::string> keys = {"samples"};
  for (const std::string& name : form.names) {
    for (const std::string& key : {name, name + "_std_error"}) {
      if (!keys.insert(key).second)
        throw std::logic_error(fmt::format("the result would hold {} twice; rename the value {}", key, name));
    }
  }
  keys.clear();
  for (const CollectorMember& member : form.collectors) {
    if (!keys.insert(member.name).second)
      throw std::logic_error(fmt::format("two collectors are named {}; rename one", member.name));
  }
}

class MonteCarloJob final : public Job {
 public:
  MonteCarloJob(Options& options, MonteCarloForm form, const SamplingOptions& known)
      : sampling_(options, std::move(form), known) {}

  [[nodiscard]] Shape shape() const override {
    const u64 samples = sampling_.samples;
    Shape shape{
        .group_units = std::vector(sweep().points(), SampleUnits::units_for(samples)),
        .item_name = "samples",
        .items = static_cast<double>(samples) * static_cast<double>(sweep().points()),
        .staged = sampling_.target_error.has_value(),
        .files = collector_files(sampling_),
        .items_before = [samples](u64 units) { return lesser(SampleUnits::items_before(units), samples); },
        .describe_fault = [this](u64 cause) { return describe_fault(cause); }};
    for (const CollectorPlans& point : sampling_.collectors)
      shape.group_words.push_back(static_cast<u32>(point.tally_words));
    return shape;
  }

  [[nodiscard]] Kernel load(Device& device) const override { return sampling_.load(device); }

  /// Four stages to each doubling of the samples, so a point takes a quarter more than it needs at most.
  [[nodiscard]] u64 stage_end(std::size_t point, const u64* tally, u64 done) const override {
    constexpr u64 first_samples = 1024;
    if (done == 0) return SampleUnits::unit_of(first_samples);
    if (meets_target(point, tally)) return done;
    const u64 samples = SampleUnits::items_before(done);
    return SampleUnits::unit_of(samples + std::bit_floor(samples) / 4);
  }

  [[nodiscard]] std::optional<Growth> growth_from(const Job& smaller) const override {
    const Sampling& before = static_cast<const MonteCarloJob&>(smaller).sampling_;
    const std::optional<double> target = sampling_.target_error;
    // A run that had no target cannot tell where one would have stopped it, so the runner begins it again.
    const bool goes_further = before.target_error ? target && *target <= *before.target_error
                                                  : !target || sampling_.samples > before.samples;
    if (before.samples > sampling_.samples || !goes_further) return std::nullopt;
    return Growth{
        [same = before.samples == sampling_.samples ? all_units : SampleUnits::unit_of(before.samples)](
            std::size_t /*group*/) { return same; }};
  }

  [[nodiscard]] std::vector<double> basis() const override { return sampling_.pivots; }

  [[nodiscard]] std::unique_ptr<Migration> migration(u64 /*version*/) const override {
    return std::make_unique<FirstForm<SampleUnits>>(
        sampling_.samples, sampling_.means.words(), false,
        [this](const u64* tally) { return sampling_.means.samples(tally); });
  }

  [[nodiscard]] Fields summarise(const Totals& totals) const override {
    u64 samples = 0;
    for (u64 point = 0; point < sweep().points(); ++point)
      samples += sampling_.means.samples(totals.tally(point));
    Fields fields = {{"samples", samples}};
    if (!sweep().axes().empty()) fields.emplace_back("points", static_cast<i64>(sweep().points()));
    for (u64 value = 0; sweep().axes().empty() && value < names().size(); ++value) {
      const auto [mean, error] = sampling_.estimate(0, totals.tally(0), value);
      fields.insert(fields.end(), {{names()[value], mean}, {names()[value] + "_std_error", error}});
    }
    if (!sampling_.target_error) return fields;
    bool is_met = true;
    for (u64 point = 0; is_met && point < sweep().points(); ++point)
      is_met = meets_target(point, totals.tally(point));
    fields.emplace_back("target_met", is_met);
    return fields;
  }

  [[nodiscard]] std::vector<std::string> columns() const override {
    return sweep().columns({"name", "mean", "std_error", "samples"});
  }

  void tabulate(const Totals& totals, const RowWriter& write) const override {
    for (u64 point = 0; point < sweep().points(); ++point) {
      const u64* tally = totals.tally(point);
      for (u64 value = 0; value < names().size(); ++value) {
        const auto [mean, error] = sampling_.estimate(point, tally, value);
        write(sweep().row(point, {names()[value], mean, error, sampling_.means.samples(tally)}));
      }
    }
  }

  void write_file(std::string_view name, const Totals& totals, const TextWriter& write) const override {
    write_collector_file(sampling_, name, totals, write);
  }

  [[nodiscard]] std::vector<Exhibit> exhibits(const Totals& totals) const override {
    return exhibits_of(sampling_, totals);
  }

 private:
  [[nodiscard]] const Sweep& sweep() const { return sampling_.sweep; }
  [[nodiscard]] const std::vector<std::string>& names() const { return sampling_.form.names; }

  /// A value that has not varied may be a rare event that has yet to happen, whose chance could be 3 in the
  /// samples so far.
  [[nodiscard]] bool meets_target(u64 point, const u64* tally) const {
    const u64 samples = sampling_.means.samples(tally);
    for (u64 value = 0; samples >= 2 && value < names().size(); ++value) {
      const Estimate estimate = sampling_.estimate(point, tally, value);
      const auto* error = std::get_if<double>(&estimate.std_error);
      if ((error != nullptr && *error > 0 ? *error : 3 / static_cast<double>(samples)) >
          sampling_.target_error)
        return false;
    }
    return samples >= 2;
  }

  [[nodiscard]] std::string describe_fault(u64 packed) const {
    std::string message = fault_message(sampling_.form.function, packed);
    if (message.empty()) return {};
    const auto cause = detail::FaultCause::of(packed);
    if (cause.item != detail::FaultCause::unknown_item) message += fmt::format(", in sample {}", cause.item);
    if (!sweep().axes().empty()) message += ", with " + printable(sweep().describe(cause.group));
    return message;
  }

  Sampling sampling_;
};

/// The job's own options that take one value and define it.
std::vector<std::string> sweepable_in(const JobType& type) {
  std::vector<std::string> names;
  for (const Option& option : type.options) {
    if (option.kind == Option::Kind::value && option.role == Option::Role::defining &&
        option.name != "samples" && option.name != "seed")
      names.push_back(option.name);
  }
  return names;
}

}  // namespace
}  // namespace forms

MonteCarloForm detail::with_names(MonteCarloForm form, std::size_t values,
                                  const std::vector<std::string>& collectors) {
  if (form.names.size() != values)
    throw std::logic_error(
        fmt::format("the function returns {} values, and {} are named", values, form.names.size()));
  if (collectors.size() != form.collectors.size()) {
    throw std::logic_error(fmt::format("the function's Members list {} collectors, and {} are named",
                                       form.collectors.size(), collectors.size()));
  }
  for (std::size_t place = 0; place < collectors.size(); ++place)
    form.collectors[place].name = collectors[place];
  return form;
}

JobType monte_carlo_job(JobType type, std::function<MonteCarloForm(Options&)> describe) {
  using namespace forms;
  SamplingOptions known{.sweepable = sweepable_in(type)};
  add_missing_options(
      type, {{.name = "samples",
              .placeholder = "N",
              .help = "Samples to take",
              .fallback = "1e7",
              .role = Option::Role::size},
             {.name = "seed", .placeholder = "N", .help = "Seed of the random numbers", .fallback = "1"}});
  known.has_target = add_if_free(
      type, {.name = "target-error",
             .placeholder = "E",
             .help = "Stop when every mean has this standard error, or at --samples, which is then 1e12",
             .role = Option::Role::size});
  known.has_sweep = add_if_free(type, {.name = "sweep",
                                       .placeholder = "NAME=A,B",
                                       .help = "Run each combination of these values of the job's options",
                                       .kind = Option::Kind::list});
  known.has_octaves =
      add_if_free(type, {.name = "quantile-octaves",
                         .placeholder = "N",
                         .help = "The span that quantiles can tell apart, in powers of two [128 to 512]"});
  add_table_options(type);
  set_form_version(type);
  type.create = [known, describe = std::move(describe)](Options& options) {
    MonteCarloForm form = describe(options);
    check_names(form);
    return std::make_unique<MonteCarloJob>(options, std::move(form), known);
  };
  return type;
}

}  // namespace furrow
