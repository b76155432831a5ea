#include "run/migration.hpp"

#include <spdlog/spdlog.h>

#include "report/format.hpp"
#include "report/history.hpp"
#include "run/ledger.hpp"
#include "run/older_version.hpp"
#include "run/opening.hpp"

namespace furrow {
namespace {

/// One group's work, in the numbers of today's units.
struct GroupWork {
  RangeSet done;
  u64 stage_end = 0;
};

/// The part of `done` that lies in `from`, moved so that `from` begins at `to`.
RangeSet moved(const RangeSet& done, Range from, u64 to) {
  std::vector<Range> ranges;
  for (auto range = std::ranges::upper_bound(done.ranges(), from.begin, {}, &Range::end);
       range != done.ranges().end() && range->begin < from.end; ++range) {
    ranges.push_back({std::max(range->begin, from.begin) - from.begin + to,
                      std::min(range->end, from.end) - from.begin + to});
  }
  return RangeSet(std::move(ranges));
}

/// Finds the stage that a group is in. The older version's stages may have ended elsewhere.
GroupWork in_stages(const Task& task, u64 group, const u64* tally, RangeSet done, bool was_finished) {
  const Range units = task.layout.units_of(group);
  const u64 reached = done.ranges().back().end - units.begin;
  const auto next_end = [&](const u64* sums, u64 end) {
    return std::clamp(task.job->stage_end(group, sums, end), end, units.size());
  };
  if (was_finished && next_end(tally, reached) == reached) return {RangeSet(units)};

  // No tally that is blank ends a group early, so it shows the whole schedule.
  const std::vector<u64> blank(task.layout.words_of(group));
  u64 end = 0;
  while (end < reached) {
    const u64 next = next_end(blank.data(), end);
    end = next > end ? next : reached;
  }
  if (done.size() < end) return {std::move(done), end};
  const u64 next = next_end(tally, end);
  return next > end ? GroupWork{std::move(done), next} : GroupWork{RangeSet(units)};
}

/// Fills in `converted`'s progress and its counts.
void convert_groups(const Checkpoint& stored, const Task& task, const RangeSet& room, Converted& converted) {
  const std::unique_ptr<Migration> migration = task.job->migration(stored.definition.job.at("version"));
  const Layout old_layout(migration->shape());
  if (json_of(old_layout.units()) != stored.definition.job.at("units"))
    throw InputError("the stored run's units are not those of its job's version; start over with --fresh");
  Ledger old(*task.job, old_layout);
  old.add(stored.progress);

  const Shape& shape = task.layout.shape();
  std::vector<Range> done;
  std::vector<u64> entries;
  old_layout.groups_of(old.done()).for_each([&](u64 group) {
    std::vector<u64> tally(task.layout.words_of(group));
    const u64 summed =
        shape.max_records > 0 ? 0 : migration->convert(group, old.tallies().tally(group), tally.data());
    const Range old_units = old_layout.units_of(group);
    const u64 first = task.layout.units_of(group).begin;
    const bool was_finished = old.done().contains(old_units);
    // A finished group counts the units that its stages did not need as done.
    GroupWork work{shape.staged && was_finished ? RangeSet(Range{first, first + summed})
                                                : moved(old.done(), old_units, first)};
    if (summed == 0 || summed != work.done.size()) {
      ++converted.dropped;
      return;
    }
    if (shape.staged) work = in_stages(task, group, tally.data(), std::move(work.done), was_finished);
    if (!std::ranges::all_of(work.done.ranges(), [&](Range range) { return room.contains(range); })) {
      ++converted.dropped;
      return;
    }
    ++converted.kept;
    done.insert(done.end(), work.done.ranges().begin(), work.done.ranges().end());
    entries.push_back(group);
    entries.insert(entries.end(), tally.begin(), tally.end());
    entries.push_back(work.stage_end);
  });

  // A ledger sorts the finished groups from the open ones.
  Ledger ledger(*task.job, task.layout);
  ledger.add(Snapshot{.done = RangeSet(std::move(done)), .open_groups = std::move(entries)});
  converted.checkpoint.progress = ledger.take_snapshot();
}

/// The stored run as the task's job, with no work.
Checkpoint emptied(const Checkpoint& stored, const Task& task) {
  Definition definition = task.definition;
  definition.config = renamed(stored.definition, task).config;
  definition.shard = stored.definition.shard;
  return {std::move(definition), History(Json(), 0).stored(), {}};
}

/// The checkpoint's commit is the one step from the old run to the new.
void replace_run(RunDirectory& directory, const Checkpoint& stored, const Checkpoint& next, const Task& task,
                 bool keeps_copy) {
  const std::vector<std::string> finals = final_names(task.layout.shape());
  make_way_for_outputs(directory, task, &stored);
  // A whole run was killed just before its last summary, and may have its results already.
  if (keeps_copy || is_whole(stored)) directory.keep_copy();
  for (const std::string& name : finals) directory.remove(name);
  directory.replace_config(stored.definition.config, next.definition.config);
  directory.commit(next);
  directory.remove(summary_name);
  directory.remove(report_name);
  for (const std::string& name : finals) directory.remove(partial_name(name));
}

}  // namespace

Converted convert(const Checkpoint& stored, const Task& task, const RangeSet& room) {
  Converted converted{emptied(stored, task)};
  convert_groups(stored, task, room, converted);
  Json& history = converted.checkpoint.history;
  if (converted.kept > 0) {
    history = stored.history;
    history["notes"]["converted"] = fmt::format(
        "an earlier furrow summed some of the work another way, so the last digits may differ from an "
        "unbroken run's{}",
        task.layout.shape().staged ? ", and so may the point at which that work stops" : "");
  }
  if (converted.dropped > 0)
    history["notes"]["computed again"] = "work of an earlier furrow that could not be converted";
  return converted;
}

Checkpoint migrate(RunDirectory& directory, const Checkpoint& stored, const Task& task) {
  Converted converted = convert(stored, task, task.scope());
  replace_run(directory, stored, converted.checkpoint, task, converted.dropped > 0);
  if (converted.dropped > 0) {
    spdlog::warn(
        "an earlier furrow began {} of this run. The work on {} cannot be converted, and is computed again",
        counted(converted.kept + converted.dropped, task.layout.shape().groups_are_rows ? "row" : "group"),
        converted.dropped);
  }
  return std::move(converted.checkpoint);
}

Checkpoint start_over(RunDirectory& directory, const Checkpoint& stored, const Task& task) {
  Checkpoint next = emptied(stored, task);
  replace_run(directory, stored, next, task, true);
  return next;
}

}  // namespace furrow
