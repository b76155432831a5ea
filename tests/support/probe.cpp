// A program whose one job takes a set time for each unit, on any machine, and misbehaves on request.
//
// The environment, which may differ between ranks, sets the troubles:
//   PROBE_SLOWDOWN=F [PROBE_SLOW_AFTER=SECONDS]   units take F times as long
//   PROBE_THROW_AT=UNIT, PROBE_HANG_AT=UNIT       a launch that reaches the unit throws, or never returns
//   PROBE_ROW_MICROSECONDS=N                      each row of the results takes so long
//   PROBE_SKEW=N                                  each unit's sum is off by N
//   PROBE_SKEW_BY_SIZE=1                          or by --units, so that the job cannot grow
//   PROBE_MORE_UNITS=N                            the job has changed, and kept its version
#include <chrono>
#include <cstdlib>
#include <thread>

#include "furrow/job.hpp"

namespace {

using namespace furrow;
using Seconds = std::chrono::duration<double>;

constexpr u64 most_listed = 100'000;

double setting(const char* name, double fallback) {
  const char* text = std::getenv(name);  // NOLINT(concurrency-mt-unsafe)
  return text == nullptr ? fallback : std::stod(text);
}

/// Sums the indices and their squares, which a unit that is lost or repeated changes.
struct Sums {
  static constexpr int tally_words = 3;

  u64 skew;
  u64 listed_units;  ///< Each unit emits a record, which says whether it is the last. 0: none does.

  FURROW_INLINE void operator()(Unit unit, u64* tally, const RecordSink& records) const {
    if (listed_units > 0) records.emit({unit.group, unit.index, unit.index + 1 == listed_units ? 1U : 0U});
    tally[0] += 1;
    tally[1] += unit.index + skew;
    tally[2] += unit.index * unit.index;
  }
};

class Probe final : public Job {
 public:
  explicit Probe(Options& options)
      : groups_(options.count("groups", 1)),
        units_(options.count("units", 1) + static_cast<u64>(setting("PROBE_MORE_UNITS", 0))),
        unit_seconds_(static_cast<double>(options.count("unit-microseconds")) / 1e6),
        staged_(options.flag("staged")),
        is_listed_(options.flag("listed")) {}

  [[nodiscard]] Shape shape() const override {
    return {.group_units = std::vector<u64>(groups_, units_),
            .tally_words = Sums::tally_words,
            .max_records = is_listed_ ? most_listed : 0,
            .item_name = "units",
            .items = static_cast<double>(groups_ * units_),
            .staged = staged_};
  }

  [[nodiscard]] Kernel load(Device& /*device*/) const override {
    return [this, loaded = std::chrono::steady_clock::now()](const Launch& launch) {
      const Piece last = launch.pieces().back();
      const auto end = static_cast<double>(last.first.group * units_ + last.first.index + last.units);
      if (end > setting("PROBE_THROW_AT", end)) throw std::runtime_error("the probe was told to fail");
      if (end > setting("PROBE_HANG_AT", end)) std::this_thread::sleep_for(std::chrono::hours(1));
      const bool slow = std::chrono::steady_clock::now() - loaded >= Seconds(setting("PROBE_SLOW_AFTER", 0));
      const double slowdown = slow ? setting("PROBE_SLOWDOWN", 1) : 1;
      std::this_thread::sleep_for(Seconds(static_cast<double>(launch.units) * unit_seconds_ * slowdown));
      const double skew =
          setting("PROBE_SKEW", 0) + setting("PROBE_SKEW_BY_SIZE", 0) * static_cast<double>(units_);
      launch_on_cpu(Sums{static_cast<u64>(skew), is_listed_ ? units_ : 0}, launch);
    };
  }

  /// Group g doubles its units until their indices add up to 1000 (g + 1).
  [[nodiscard]] u64 stage_end(std::size_t group, const u64* tally, u64 done) const override {
    return tally[1] >= 1000 * (group + 1) ? done : greater<u64>(4, 2 * done);
  }

  [[nodiscard]] Fields summarise(const Totals& totals) const override {
    u64 units = 0;
    for (u64 group = 0; group < groups_; ++group) units += totals.tally(group)[0];
    if (is_listed_) return {{"units", units}, {"listed", u64{totals.records.size()}}};
    return {{"units", units}};
  }

  [[nodiscard]] std::vector<std::string> columns() const override { return {"units", "sum", "squares"}; }

  void tabulate(const Totals& totals, const RowWriter& write) const override {
    for (u64 group = 0; group < groups_; ++group) {
      std::this_thread::sleep_for(Seconds(setting("PROBE_ROW_MICROSECONDS", 0) / 1e6));
      write({totals.tally(group)[0], totals.tally(group)[1], totals.tally(group)[2]});
    }
  }

 private:
  u64 groups_;
  u64 units_;
  double unit_seconds_;
  bool staged_;
  bool is_listed_;
};

}  // namespace

int main(int argc, char** argv) {
  const JobType probe{.name = "probe",
                      .version = 1,
                      .description = "Sleep and count",
                      .examples = {},
                      .options = {{.name = "groups", .fallback = "3"},
                                  {.name = "units", .fallback = "10000", .role = Option::Role::size},
                                  {.name = "unit-microseconds", .fallback = "100"},
                                  {.name = "staged", .kind = Option::Kind::flag},
                                  {.name = "listed", .kind = Option::Kind::flag}},
                      .create = [](Options& options) { return std::make_unique<Probe>(options); }};
  return run_program(argc, argv, {probe});
}
