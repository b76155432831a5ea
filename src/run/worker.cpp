#include "run/worker.hpp"

#include <spdlog/fmt/fmt.h>

#include <cmath>
#include <deque>

#include "device/unit_faults.hpp"
#include "furrow/hash.hpp"

namespace furrow {
namespace {

bool never() { return false; }

/// A launch clears and sums its tallies. If that took all the time that it has, each would be given fewer
/// units than the last.
double least_launch_seconds(const Layout& layout) {
  constexpr double seconds_per_word = 2e-7;  // Some fifty times the cost, for a machine that is busy.
  return std::min(seconds_per_word * static_cast<double>(layout.most_words()), 1.0);
}

std::string describe_fault(const Shape& shape, u64 cause) {
  const std::string own = shape.describe_fault ? shape.describe_fault(cause) : "";
  return own.empty() ? "a value is NaN, infinite, or too large to square" : own;
}

}  // namespace

Worker::Worker(std::unique_ptr<Executor> executor, const Layout& layout, std::atomic<u64>& launches)
    : executor_(std::move(executor)), layout_(layout), launches_(launches) {}

u64 Worker::probe(const RangeSet& units) {
  if (units.empty()) return 0;
  WorkResult so_far = work(units.ranges(), INFINITY, last_record, never);
  Hash hash;
  for (const u64 word : so_far.tallies.words) hash.add(word);
  for (const Record& record : so_far.records.sorted()) {
    for (const u64 word : record.items) hash.add(word);
  }
  return hash.value() | 1;
}

WorkerSpeed Worker::warm_up(std::span<const Range> units) {
  // Where units take long, the loading of the kernel does not show in the first speed, which is then good
  // enough.
  const double long_seconds = 4 * executor_->traits().loading_seconds;
  const double seconds = 3 * executor_->traits().launch_seconds;
  const auto is_brief = [&] {
    return RangeCursor(units).take(executor_->traits().width).back() == units.back() ||
           layout_.effort_of(units) < speed() * seconds;
  };
  // Work that is over as soon as it is measured needs no measuring.
  if (recent_seconds_ < long_seconds && (recent_effort_ == 0 || !is_brief()) &&
      work(units, 0, Record{}, never).report.seconds < long_seconds) {
    recent_seconds_ /= 4;
    work(units, seconds, Record{}, never);
  }
  return {speed(), executor_->traits().width};
}

std::vector<Range> Worker::next_launch(RangeCursor& share, double seconds) const {
  const ExecutorTraits& traits = executor_->traits();
  const double for_tallies = least_launch_seconds(layout_);
  seconds = for_tallies > traits.launch_seconds ? for_tallies : std::min(seconds, traits.launch_seconds);
  u64 units = greater(layout_.units_for(speed() * seconds, share), traits.width);
  std::vector<Range> ranges;
  for (TallyRoom room(layout_, launch_room(layout_), piece_words); !share.empty() && units > 0;) {
    const u64 fitting = room.take(share.peek_range(units)).size();
    if (fitting == 0) break;
    ranges.push_back(share.take_range(fitting));
    units -= fitting;
  }
  return ranges;
}

WorkResult Worker::work(std::span<const Range> share, double seconds, const Record& cutoff,
                        const std::function<bool()>& halt) {
  const ExecutorTraits& traits = executor_->traits();
  const Clock::time_point started = Clock::now();
  WorkResult so_far{{}, {&layout_}, BestRecords(layout_.shape().max_records, cutoff)};
  // Only pages that are used cost anything, and growing would copy them.
  const Range groups =
      share.empty() ? Range{} : layout_.groups_of(Range{share.front().begin, share.back().end});
  so_far.tallies.words.reserve(std::min(layout_.words_in(groups), most_round_words));
  RangeCursor rest(share);
  std::deque<StartedLaunch> launches;
  u64 launched = 0;
  int next_slot = 0;

  while (true) {
    while (!rest.empty() && std::ssize(launches) < traits.slots) {
      double queued = 0;
      for (const StartedLaunch& launch : launches) queued += launch.effort / speed();
      const double free_seconds = seconds - seconds_since(started) - queued;
      if (launched > 0 && (!(free_seconds > traits.launch_seconds / 8) || halt())) break;
      launched += launches.emplace_back(start(next_slot, next_launch(rest, free_seconds), so_far)).units();
      next_slot = (next_slot + 1) % traits.slots;
    }
    if (launches.empty()) return so_far;

    finish(launches.front(), so_far);
    const u64 units = launches.front().units();
    const double items = layout_.items_in(launches.front().ranges);
    recent_effort_ = recent_effort_ / 2 + launches.front().effort;
    launches.pop_front();
    const double elapsed = std::max(seconds_since(started), so_far.report.seconds + 1e-9);
    recent_seconds_ = recent_seconds_ / 2 + (elapsed - so_far.report.seconds);
    so_far.report = {so_far.report.units + units, elapsed, so_far.report.items + items};
  }
}

Worker::StartedLaunch Worker::start(int slot, std::vector<Range> ranges, const WorkResult& so_far) {
  std::vector<Piece> pieces = layout_.pieces_of(ranges);
  const double effort = layout_.effort_of(ranges);
  StartedLaunch launch{slot, std::move(ranges), std::move(pieces), effort};
  naming_units(launch.span(), [&] { executor_->start(slot, launch.pieces, so_far.records.cutoff()); });
  return launch;
}

void Worker::finish(const StartedLaunch& launch, WorkResult& so_far) {  // NOLINT(misc-no-recursion)
  LaunchResult result{};
  naming_units(launch.span(), [&] {
    result = executor_->finish(launch.slot);
    if (result.fault != 0) throw std::runtime_error(describe_fault(layout_.shape(), result.fault));
  });
  ++launches_;
  if (result.overflowed) return repeat_in_parts(launch, result.records, so_far);
  so_far.records.add(result.records);

  for (const Piece& piece : launch.pieces) {
    const u64 group = piece.first.group;
    so_far.tallies.add(group, result.tallies.subspan(piece.words_before, layout_.words_of(group)));
  }
}

/// The launch had more records than its buffer holds. Those that fitted are real, so they tighten the cutoff;
/// and since the repeat ignores the clock, the cutoff never rests on units that are left unfinished.
void Worker::repeat_in_parts(const StartedLaunch& launch,
                             std::span<const Record> sample,  // NOLINT(misc-no-recursion)
                             WorkResult& so_far) {
  BestRecords best_of_sample(layout_.shape().max_records);
  best_of_sample.add(sample);
  best_of_sample.best();
  if (launch.units() == 1 && !(best_of_sample.cutoff() < *std::max_element(sample.begin(), sample.end()))) {
    throw std::logic_error(fmt::format("unit {} emits the same record many times", launch.span().begin));
  }
  so_far.records.tighten(best_of_sample.cutoff());

  RangeCursor rest(launch.ranges);
  for (const u64 half : {launch.units() / 2, launch.units() - launch.units() / 2}) {
    if (half > 0) finish(start(launch.slot, rest.take(half), so_far), so_far);
  }
}

}  // namespace furrow
