// A program whose one job has a few wide groups among many narrow ones. A wide group has stages, and each of
// them needs a parameter from the sum of the one before. Every third group has no row.
//
// The environment makes it slow:
//   CHAIN_UNIT_MICROSECONDS=N   each unit takes so long
//   CHAIN_CRAWL_FROM=STAGE      units from that stage on take 30 times as long, except in warming up
//   CHAIN_FILE_SECONDS=N        counts.txt takes so long, and says on stderr that it is being written
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include "furrow/job.hpp"
#include "kernel.hpp"

namespace {

using namespace furrow;
using Seconds = std::chrono::duration<double>;

constexpr u64 narrow_words = 13;
constexpr u64 weight_modulus = 1009;
constexpr double crawl = 30;

double slowness(const char* name) {
  const char* text = std::getenv(name);  // NOLINT(concurrency-mt-unsafe)
  return text == nullptr ? 0 : std::stod(text);
}

class Chain final : public Job {
 public:
  explicit Chain(Options& options)
      : groups_(options.count("groups", 1)), stage_units_(options.count("units", 1)) {
    const u64 stages = options.count("stages", 1);
    const u64 wide_words = options.count("wide-words", stages + 1);
    const u64 wide_every = options.count("wide-every", 1);
    for (u64 group = 0; group < groups_.size(); ++group) {
      const bool is_wide = group % wide_every == 0;
      groups_[group] = {is_wide ? stages : 1, is_wide ? wide_words : narrow_words, parameters_};
      if (is_wide) parameters_ += stages;
    }
  }

  [[nodiscard]] Shape shape() const override {
    Shape shape{.group_units = {},
                .item_name = "units",
                .staged = true,
                .files = {"counts.txt"},
                .groups_are_rows = true,
                .parameters = parameters_};
    for (const chain::Group& group : groups_) {
      shape.group_units.push_back(group.stages * stage_units_);
      shape.group_words.push_back(static_cast<u32>(group.words));
      shape.items += static_cast<double>(shape.group_units.back());
    }
    return shape;
  }

  [[nodiscard]] Kernel load(Device& device) const override {
    return [this, &device, groups = device.upload<chain::Group>(groups_)](const Launch& launch) {
      if (unit_seconds_ > 0) std::this_thread::sleep_for(duration_of(launch));
      device.bind(chain::WeightedSums{groups, stage_units_, launch.parameters})(launch);
    };
  }

  [[nodiscard]] u64 stage_end(std::size_t /*group*/, const u64* /*tally*/, u64 done) const override {
    return done + stage_units_;
  }

  /// Those of the earlier stages come again, unchanged.
  [[nodiscard]] StageParameters stage_parameters(std::size_t group, const u64* tally,
                                                 u64 stage_end) const override {
    StageParameters weights{groups_[group].first_parameter + 1};
    for (u64 stage = 1; stage < stage_end / stage_units_; ++stage)
      weights.values.push_back(static_cast<double>((tally[stage - 1] + group) % weight_modulus + 1));
    return weights;
  }

  [[nodiscard]] Fields summarise(const Totals& totals) const override {
    return {{"groups", u64{totals.groups()}}, {"words", u64{totals.tallies.size()}}};
  }

  [[nodiscard]] std::vector<std::string> columns() const override { return {"group", "total"}; }

  [[nodiscard]] std::vector<Value> row(const Totals& totals, std::size_t group) const override {
    if (group % 3 == 2) return {};
    u64 total = 0;
    for (u64 word = 0; word + 1 < groups_[group].words; ++word) total += totals.tally(group)[word];
    return {u64{group}, total};
  }

  void tabulate(const Totals& totals, const RowWriter& write) const override {
    for (u64 group = 0; group < totals.groups(); ++group) write(row(totals, group));
  }

  void write_file(std::string_view /*name*/, const Totals& totals, const TextWriter& write) const override {
    if (const double seconds = slowness("CHAIN_FILE_SECONDS"); seconds > 0) {
      std::fputs("writing counts\n", stderr);
      std::this_thread::sleep_for(Seconds(seconds));
    }
    std::string text;
    for (u64 group = 0; group < totals.groups(); ++group)
      append_csv_line(text, {totals.tally(group)[groups_[group].words - 1]});
    write(text);
  }

 private:
  /// A launch that crawls is a CPU's, whose parameters the host can read. They are zeros in warming up.
  [[nodiscard]] Seconds duration_of(const Launch& launch) const {
    const Unit first = launch.first_piece.first;
    const u64 stage = first.index / stage_units_;
    const bool crawls = crawl_from_ > 0 && stage >= crawl_from_ &&
                        launch.parameters[groups_[first.group].first_parameter + stage] != 0;
    return Seconds(static_cast<double>(launch.units) * unit_seconds_ * (crawls ? crawl : 1));
  }

  std::vector<chain::Group> groups_;
  u64 stage_units_;
  u64 parameters_ = 0;
  double unit_seconds_ = slowness("CHAIN_UNIT_MICROSECONDS") / 1e6;
  u64 crawl_from_ = static_cast<u64>(slowness("CHAIN_CRAWL_FROM"));
};

}  // namespace

int main(int argc, char** argv) {
  const JobType chain{.name = "chain",
                      .description = "Sum in stages",
                      .options = {{.name = "groups", .fallback = "1"},
                                  {.name = "units", .fallback = "100"},
                                  {.name = "stages", .fallback = "5"},
                                  {.name = "wide-words", .fallback = "3000"},
                                  {.name = "wide-every", .fallback = "7"}},
                      .create = [](Options& options) { return std::make_unique<Chain>(options); }};
  return run_program(argc, argv, {chain});
}
