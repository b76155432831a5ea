#include "work/planner.hpp"

#include <algorithm>

namespace furrow {
namespace {

/// Rounds start this short, while speeds are guesses, and end no shorter, or reducing would dominate.
constexpr double shortest_round = 0.02;
/// A lone worker has nobody to wait for, and each round's end drains its device.
constexpr double first_round_alone = 0.1;
constexpr double round_growth = 3;

/// A share holds this much more than its worker should manage, so that the clock ends a round and nobody
/// waits.
constexpr double spare_work = 1.25;

}  // namespace

std::vector<Range> warm_up_units(const Layout& layout, const RangeSet& pending,
                                 std::span<const u64> stage_ends) {
  constexpr u64 most_groups = 1 << 16;
  if (stage_ends.empty()) {
    const auto last = std::span(pending.ranges()).last(lesser<u64>(pending.ranges().size(), most_groups));
    return {last.begin(), last.end()};
  }
  std::vector<Range> units;
  const u64 last = layout.group_of(pending.ranges().back().end - 1);
  for (u64 group = last - std::min(last, most_groups); group <= last; ++group) {
    const Range own = layout.units_of(group);
    if (stage_ends[group] != 0)
      units.push_back({own.begin, std::min(own.end, own.begin + stage_ends[group])});
  }
  return (RangeSet(std::move(units)) & pending).ranges();
}

Planner::Planner(const Layout& layout, RangeSet pending, std::vector<u64> stage_ends,
                 std::vector<WorkerSpeed> speeds, double longest_round)
    : layout_(layout),
      pending_(std::move(pending)),
      stage_ends_(std::move(stage_ends)),
      speeds_(std::move(speeds)),
      longest_round_(longest_round),
      next_round_(std::min(speeds_.size() == 1 ? first_round_alone : shortest_round, longest_round)) {}

std::vector<Range> Planner::lowest_units(u64 wanted) const {
  std::vector<Range> pool;
  TallyRoom room(layout_, most_round_words);
  u64 group = 0;
  for (RangeCursor cursor(pending_.ranges()); !cursor.empty() && wanted > 0;) {
    const u64 begin = cursor.position();
    Range range{};
    if (stage_ends_.empty()) {
      range = room.take(cursor.peek_range(wanted));
      cursor.take_range(range.size());
    } else {
      group = layout_.group_of(begin, group);
      range = cursor.take_range(layout_.units_of(group).end - begin);
      range.end = std::min(range.end, layout_.units_of(group).begin + stage_ends_[group]);
      if (range.end <= begin) continue;
      range = room.take({begin, begin + std::min(range.size(), wanted)});
    }
    if (range.size() == 0) break;
    if (!pool.empty() && pool.back().end == range.begin) {
      pool.back().end = range.end;
    } else {
      pool.push_back(range);
    }
    wanted -= range.size();
  }
  return pool;
}

Plan Planner::plan(double seconds_left) const {
  double total_speed = 0;
  for (const WorkerSpeed& speed : speeds_) total_speed += speed.effort_per_second;
  Plan plan{{}, std::min(next_round_, std::max(shortest_round, seconds_left))};
  const auto wanted_so_far = [&] {
    std::vector<double> sums;
    double sum = 0;
    for (const WorkerSpeed& speed : speeds_) {
      sum += std::max(speed.effort_per_second * plan.seconds * spare_work, static_cast<double>(speed.width));
      sums.push_back(sum);
    }
    return sums;
  };
  const double most_effort = wanted_so_far().back() + 1;
  u64 widths = 0;
  for (const WorkerSpeed& speed : speeds_) widths += speed.width;
  std::vector<Range> pool = lowest_units(count_up_to(most_effort, pending_.size()));
  if (layout_.has_unit_costs())
    pool = RangeCursor(pool).take(std::max(layout_.units_for(most_effort, RangeCursor(pool)), widths));
  const double effort = layout_.effort_of(pool);

  // Near the end of the job or of its stages all is handed out, and the round stops short: what slow workers
  // leave is shared again.
  const double to_finish = effort / total_speed;
  if (speeds_.size() > 1)
    plan.seconds = std::min(plan.seconds, std::max(shortest_round, to_finish / spare_work));
  const std::vector<double> wanted = wanted_so_far();

  RangeCursor cursor(pool);
  double given = 0;
  for (std::size_t worker = 0; worker + 1 < wanted.size(); ++worker) {
    const double own = effort * (wanted[worker] / wanted.back()) - given;
    given += layout_.effort_of(plan.shares.emplace_back(cursor.take(layout_.units_for(own, cursor))));
  }
  plan.shares.push_back(cursor.take(~u64{0}));
  return plan;
}

RangeSet Planner::complete(const Plan& plan, std::span<const WorkReport> reports) {
  std::vector<Range> ranges;
  for (std::size_t worker = 0; worker < speeds_.size(); ++worker) {
    const WorkReport& report = reports[worker];
    if (report.units == 0) continue;
    const std::vector<Range> done = RangeCursor(plan.shares[worker]).take(report.units);
    ranges.insert(ranges.end(), done.begin(), done.end());
    // A share that took a moment says more about latency than about speed.
    const double trust = std::min(1.0, 4 * report.seconds / plan.seconds);
    double& speed = speeds_[worker].effort_per_second;
    speed += trust * (layout_.effort_of(done) / report.seconds - speed);
  }
  RangeSet finished(std::move(ranges));
  pending_ = pending_ - finished;
  next_round_ = std::min(longest_round_, next_round_ * round_growth);
  return finished;
}

void Planner::begin_stages(std::span<const Stage> stages) {
  if (stages.empty()) return;
  std::vector<Range> skipped;
  for (const Stage& stage : stages) {
    stage_ends_[stage.group] = stage.end;
    if (stage.end == 0) skipped.push_back(layout_.units_of(stage.group));
  }
  pending_ = pending_ - RangeSet(std::move(skipped));
}

}  // namespace furrow
