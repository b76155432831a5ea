// The real planner and ledger, with simulated workers and a simulated clock.
#include "work/planner.hpp"

#include <gtest/gtest.h>

#include <random>

#include "work/ledger.hpp"

namespace {

using namespace furrow;

class CountingJob final : public Job {
 public:
  [[nodiscard]] Shape shape() const override { return {}; }
  [[nodiscard]] Kernel load(Device& /*device*/) const override { return {}; }
  [[nodiscard]] Fields summarise(const Totals& /*totals*/) const override { return {}; }
  [[nodiscard]] std::vector<std::string> columns() const override { return {}; }
  void tabulate(const Totals& /*totals*/, const RowWriter& /*write*/) const override {}
};

struct Scenario {
  std::vector<double> speeds;  // units a second
  double ideal_seconds;
  double slow_after = 1e9;  // Then the first worker is ten times slower.
};

struct Outcome {
  double busy_share;
  std::size_t largest_checkpoint_bytes;
};

/// Each round loses this to its reduction, and each worker's speed wanders by a tenth.
constexpr double reduce_seconds = 0.005;
constexpr u64 groups = 1000;

Outcome simulate(Scenario scenario) {
  std::mt19937_64 random(6);
  std::uniform_real_distribution<double> wander(0.9, 1.1);
  const double total_speed = std::accumulate(scenario.speeds.begin(), scenario.speeds.end(), 0.0);
  const auto group_units = static_cast<u64>(total_speed * scenario.ideal_seconds / groups);
  const Layout layout({.group_units = std::vector<u64>(groups, group_units)});
  std::vector<WorkerSpeed> guesses;
  for (const double speed : scenario.speeds)
    guesses.push_back({speed * std::exp2(10 * (wander(random) - 1)), 1});
  Planner planner(layout, RangeSet(Range{0, layout.units()}), {}, guesses, 1);
  const CountingJob job;
  Ledger ledger(job, layout);  // It throws if a unit comes twice.

  double now = 0;
  double capacity = 0;
  std::size_t largest = 0;
  while (!planner.pending().empty()) {
    if (now > scenario.slow_after) {
      scenario.speeds[0] /= 10;
      scenario.slow_after = 1e9;
    }
    const Plan plan = planner.plan(1e9);
    std::vector<WorkReport> reports;
    std::map<u64, u64> counts;
    double longest = 0;
    double round_speed = 0;
    for (std::size_t worker = 0; worker < plan.shares.size(); ++worker) {
      const double speed = scenario.speeds[worker] * wander(random);
      u64 units = 0;
      for (Range range : RangeCursor(plan.shares[worker]).take(static_cast<u64>(speed * plan.seconds) + 1)) {
        units += range.size();
        for (; range.begin < range.end; range.begin = (range.begin / group_units + 1) * group_units) {
          counts[range.begin / group_units] +=
              std::min(range.size(), group_units - range.begin % group_units);
        }
      }
      reports.push_back({units, static_cast<double>(units) / speed});
      longest = std::max(longest, reports.back().seconds);
      round_speed += speed;
    }
    RoundTotal round{planner.complete(plan, reports), {&layout}};
    for (const auto& [group, count] : counts) round.tallies.add(group, {&count, 1});
    ledger.add(round);
    const Snapshot snapshot = ledger.take_snapshot();
    largest = std::max(
        largest, snapshot.done.ranges().size() * sizeof(Range) + snapshot.open_groups.size() * sizeof(u64));
    now += longest + reduce_seconds;
    capacity += round_speed * (longest + reduce_seconds);
  }
  for (u64 group = 0; group < groups; ++group) EXPECT_EQ(ledger.tallies().tally(group)[0], group_units);
  const Outcome outcome{static_cast<double>(layout.units()) / capacity, largest};
  std::printf("%zu workers, %g s: %.1f%% busy, progress takes %zu bytes at most\n", scenario.speeds.size(),
              scenario.ideal_seconds, 100 * outcome.busy_share, largest);
  return outcome;
}

/// From a CPU thread's speed to a GPU's.
std::vector<double> mixed_speeds(std::size_t workers) {
  std::mt19937_64 random(7);
  std::vector<double> speeds(workers);
  for (double& speed : speeds) speed = std::pow(10.0, std::uniform_real_distribution<double>(5, 8.5)(random));
  return speeds;
}

TEST(Planner, KeepsThousandsOfMixedWorkersBusyAndCoversEachUnitOnce) {
  for (const std::size_t workers : {1024U, 16384U})
    EXPECT_GT(simulate({mixed_speeds(workers), 60}).busy_share, 0.95);
}

TEST(Planner, LeavesACheckpointWhoseSizeFollowsTheWorkersNotTheRunsLength) {
  for (const auto& [workers, seconds] :
       {std::pair(1024U, 60.0), {1024U, 3600.0}, {16384U, 60.0}, {16384U, 240.0}}) {
    EXPECT_LT(simulate({mixed_speeds(workers), seconds}).largest_checkpoint_bytes, 64 * workers);
  }
}

TEST(Planner, LosesLittleToASlowWorkerOrOneThatSlows) {
  EXPECT_GT(simulate({{1e5, 1e6, 1e6, 1e6}, 20}).busy_share, 0.95);
  EXPECT_GT(simulate({{1e6, 1e6, 1e6, 1e6}, 20, 5}).busy_share, 0.95);
}

TEST(Planner, GivesOutEveryUnitWhenThereAreMoreWorkersThanUnits) {
  const Layout layout({.group_units = {3}});
  const Plan plan =
      Planner(layout, RangeSet(Range{0, 3}), {}, std::vector<WorkerSpeed>(10, {1e6, 1}), 1).plan(1);
  std::vector<Range> given;
  for (const std::vector<Range>& share : plan.shares) given.insert(given.end(), share.begin(), share.end());
  EXPECT_EQ(given, (std::vector<Range>{{0, 1}, {1, 2}, {2, 3}}));
}

TEST(Planner, WarmsUpOnlyOnStagesThatHaveBegun) {
  const Layout layout({.group_units = {5, 5, 5}, .staged = true});
  const std::vector<u64> stage_ends{0, 3, 1};
  EXPECT_EQ(warm_up_units(layout, RangeSet(Range{7, 15}), stage_ends),
            (std::vector<Range>{{7, 8}, {10, 11}}));
}

TEST(Layout, SplitsNearly2To64UnitsIntoShardsThatMeet) {
  const Layout layout({.group_units = {~u64{0}}});
  EXPECT_EQ(layout.part({0, 3}), (Range{0, 0x5555555555555555}));
  EXPECT_EQ(layout.part({2, 3}), (Range{0xAAAAAAAAAAAAAAAA, ~u64{0}}));
  EXPECT_THROW(Layout({.group_units = {~u64{0}, 1}}), InputError);
}

TEST(Planner, SharesAndRoundsFollowTheCostsOfUnits) {
  const Layout layout(
      {.group_units = {1000, 1000}, .unit_cost = [](Unit unit) { return unit.group == 0 ? 1 : 100; }});
  // The first round is 0.02 s with a quarter to spare, so each worker gets an effort of 2,500.
  const Planner planner(layout, RangeSet(std::vector<Range>{{0, layout.units()}}), {}, {{1e5, 1}, {1e5, 1}},
                        1);
  const Plan plan = planner.plan(10);
  EXPECT_EQ(RangeSet(plan.shares[0]), RangeSet(std::vector<Range>{{0, 1015}}));
  EXPECT_EQ(RangeSet(plan.shares[1]), RangeSet(std::vector<Range>{{1015, 1040}}));
}

}  // namespace
