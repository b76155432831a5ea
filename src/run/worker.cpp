#include "run/worker.hpp"

#include <spdlog/fmt/fmt.h>

#include <cmath>
#include <deque>

#include "run/probe.hpp"
#include "run/unit_faults.hpp"

namespace furrow {
namespace {

bool never() { return false; }

}  // namespace

Worker::Worker(std::unique_ptr<Executor> executor, const Layout& layout, std::atomic<u64>& launches)
    : executor_(std::move(executor)), layout_(layout), launches_(launches) {}

u64 Worker::probe() {
  const RangeSet units = probe_units(layout_);
  if (units.empty()) return 0;
  Harvest harvest = work(units.ranges(), INFINITY, last_record, never);
  return hash_of_probe(harvest.tallies, harvest.records.sorted());
}

WorkerSpeed Worker::warm_up(std::span<const Range> units) {
  // Where units take long, the loading of the kernel does not show in the first speed, which is then good
  // enough.
  const double long_seconds = 4 * executor_->traits().loading_seconds;
  if (recent_seconds_ < long_seconds && work(units, 0, Record{}, never).report.seconds < long_seconds) {
    recent_seconds_ /= 4;
    work(units, 3 * executor_->traits().launch_seconds, Record{}, never);
  }
  return {speed(), executor_->traits().width};
}

std::vector<Range> Worker::next_launch(RangeCursor& share, double seconds) const {
  const ExecutorTraits& traits = executor_->traits();
  u64 units =
      greater(layout_.units_for(speed() * std::min(seconds, traits.launch_seconds), share), traits.width);
  std::vector<Range> ranges;
  for (TallyRoom room(layout_, launch_room(layout_), piece_words); !share.empty() && units > 0;) {
    const u64 fitting = room.take(share.peek_range(units)).size();
    if (fitting == 0) break;
    ranges.push_back(share.take_range(fitting));
    units -= fitting;
  }
  return ranges;
}

Harvest Worker::work(std::span<const Range> share, double seconds, const Record& cutoff,
                     const std::function<bool()>& halt) {
  const ExecutorTraits& traits = executor_->traits();
  const Clock::time_point started = Clock::now();
  Harvest harvest{{}, {&layout_}, BestRecords(layout_.shape().max_records, cutoff)};
  // Only pages that are used cost anything, and growing would copy them.
  const Range groups =
      share.empty() ? Range{} : layout_.groups_of(Range{share.front().begin, share.back().end});
  harvest.tallies.words.reserve(std::min(layout_.words_in(groups), most_round_words));
  RangeCursor rest(share);
  std::deque<Flight> flights;
  u64 launched = 0;
  int next_slot = 0;

  while (true) {
    while (!rest.empty() && std::ssize(flights) < traits.slots) {
      double queued = 0;
      for (const Flight& flight : flights) queued += flight.effort / speed();
      const double free_seconds = seconds - seconds_since(started) - queued;
      if (launched > 0 && (!(free_seconds > traits.launch_seconds / 8) || halt())) break;
      launched += flights.emplace_back(start(next_slot, next_launch(rest, free_seconds), harvest)).units();
      next_slot = (next_slot + 1) % traits.slots;
    }
    if (flights.empty()) return harvest;

    finish(flights.front(), harvest);
    const u64 units = flights.front().units();
    recent_effort_ = recent_effort_ / 2 + flights.front().effort;
    flights.pop_front();
    const double elapsed = std::max(seconds_since(started), harvest.report.seconds + 1e-9);
    recent_seconds_ = recent_seconds_ / 2 + (elapsed - harvest.report.seconds);
    harvest.report = {harvest.report.units + units, elapsed};
  }
}

Worker::Flight Worker::start(int slot, std::vector<Range> ranges, const Harvest& harvest) {
  std::vector<Piece> pieces = layout_.pieces_of(ranges);
  const double effort = layout_.effort_of(ranges);
  Flight flight{slot, std::move(ranges), std::move(pieces), effort};
  naming_units(flight.span(), [&] { executor_->start(slot, flight.pieces, harvest.records.cutoff()); });
  return flight;
}

void Worker::finish(const Flight& flight, Harvest& harvest) {  // NOLINT(misc-no-recursion)
  LaunchResult result{};
  naming_units(flight.span(), [&] {
    result = executor_->finish(flight.slot);
    if (result.faulted) throw std::runtime_error("a value is NaN, infinite, or too large to square");
  });
  ++launches_;
  if (result.overflowed) return repeat_in_parts(flight, result.records, harvest);
  harvest.records.add(result.records);

  for (const Piece& piece : flight.pieces) {
    const u64 group = piece.first.group;
    harvest.tallies.add(group, result.tallies.subspan(piece.words_before, layout_.words_of(group)));
  }
}

/// The launch had more records than its buffer holds. Those that fitted are real, so they tighten the cutoff;
/// and since the repeat ignores the clock, the cutoff never rests on units that are left unfinished.
void Worker::repeat_in_parts(const Flight& flight,
                             std::span<const Record> sample,  // NOLINT(misc-no-recursion)
                             Harvest& harvest) {
  BestRecords best_of_sample(layout_.shape().max_records);
  best_of_sample.add(sample);
  best_of_sample.best();
  if (flight.units() == 1 && !(best_of_sample.cutoff() < *std::max_element(sample.begin(), sample.end()))) {
    throw std::logic_error(fmt::format("unit {} emits the same record many times", flight.span().begin));
  }
  harvest.records.tighten(best_of_sample.cutoff());

  RangeCursor rest(flight.ranges);
  for (const u64 half : {flight.units() / 2, flight.units() - flight.units() / 2}) {
    if (half > 0) finish(start(flight.slot, rest.take(half), harvest), harvest);
  }
}

}  // namespace furrow
