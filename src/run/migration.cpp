#include "run/migration.hpp"

#include "base/format.hpp"
#include "report/history.hpp"
#include "run/older_version.hpp"
#include "run/opening.hpp"
#include "work/stages.hpp"
#include "work/stored_work.hpp"

namespace furrow {
namespace {

/// Finds the stage that a group is in. The older version's stages may have ended elsewhere.
void find_stage(const Task& task, GroupWork& work) {
  const u64 units = task.layout.units_of(work.group).size();
  const u64 reached = work.done.ranges().back().end;
  // No tally that is blank ends a group early, so it shows the whole schedule.
  const std::vector<u64> blank(work.tally.size());
  for (work.stage_end = 0; work.stage_end < reached;)
    work.stage_end =
        greater(task.job->stage_end(work.group, blank.data(), work.stage_end), work.stage_end + 1);
  if (work.is_past_last_stage && reached < units &&
      !next_stage_end(*task.job, task.layout, work.group, work.tally.data(), reached)) {
    work.stage_end = reached;
    return;
  }
  pass_finished_stage(work, *task.job, task.layout);
}

RangeSet units_now(const RangeSet& old, const Migration& migration) {
  std::vector<Range> ranges;
  for (const Range& range : old.ranges())
    ranges.push_back({migration.unit_now(range.begin), migration.unit_now(range.end)});
  return RangeSet(std::move(ranges));
}

/// Fills in `converted`'s progress and its counts.
void convert_groups(const Checkpoint& stored, const Task& task, Converted& converted) {
  const std::unique_ptr<Migration> migration = task.job->migration(stored.definition.job.at("version"));
  const Layout old_layout(migration->shape());
  if (json_of(old_layout.units()) != stored.definition.job.at("units"))
    throw InputError("the stored run's units are not those of its job's version; start over with --fresh");

  const Shape& shape = task.layout.shape();
  const RangeSet scope = task.scope();
  StoredWork kept;
  StoredWork before = work_in(stored.progress, old_layout);
  converted.is_exact = migration->is_exact();
  for (const GroupWork& old : before.groups) {
    GroupWork work{old.group, units_now(old.done, *migration),
                   std::vector<u64>(task.layout.words_of(old.group))};
    const u64 summed = shape.max_records > 0 && !converted.is_exact
                           ? 0
                           : migration->convert(old.group, old.tally.data(), work.tally.data());
    // A finished group counts the units that its stages did not need as done.
    work.is_past_last_stage = shape.staged && old.done.size() == old_layout.units_of(old.group).size();
    if (work.is_past_last_stage) work.done = RangeSet(Range{0, summed});
    // A tally cannot be cut, and a shard may now end at another unit.
    if (summed == 0 || (!work.is_past_last_stage && summed != old.done.size()) ||
        !(work.done - scope.within(task.layout.units_of(old.group))).empty()) {
      ++converted.dropped;
      continue;
    }
    if (shape.staged) find_stage(task, work);
    kept.groups.push_back(std::move(work));
  }
  if (converted.dropped == 0) kept.records = std::move(before.records);
  if (converted.dropped > 0 && shape.max_records > 0)
    converted.dropped += std::exchange(kept.groups, {}).size();
  converted.kept = kept.groups.size();
  converted.checkpoint.progress = snapshot_of(kept, task.layout);
}

}  // namespace

Checkpoint emptied(const Checkpoint& stored, const Task& task) {
  Definition definition = task.definition;
  definition.config = renamed(stored.definition, task).config;
  definition.shard = stored.definition.shard;
  return {std::move(definition), History(Json()).stored(), {}};
}

Converted convert(const Checkpoint& stored, const Task& task) {
  Converted converted{emptied(stored, task)};
  convert_groups(stored, task, converted);
  Json& history = converted.checkpoint.history;
  if (converted.kept > 0) history = stored.history;
  if (converted.kept > 0 && !converted.is_exact) {
    history["notes"]["converted"] = fmt::format(
        "an earlier furrow summed some of the work another way, so the last digits may differ from an "
        "unbroken run's{}",
        task.layout.shape().staged ? ", and so may the point at which that work stops" : "");
  }
  if (converted.dropped > 0)
    history["notes"]["computed again"] = "work of an earlier furrow that could not be converted";
  return converted;
}

void warn_of_dropped(const Converted& converted, const Task& task, const Log& log) {
  if (converted.dropped > 0) {
    log.warn(
        "an earlier furrow began {} of this run. The work on {} cannot be converted, and is computed again",
        counted(converted.kept + converted.dropped, task.layout.shape().groups_are_rows ? "row" : "group"),
        converted.dropped);
  }
}

Checkpoint migrate(RunDirectory& directory, const Checkpoint& stored, const Task& task) {
  Converted converted = convert(stored, task);
  clear_for_successor(directory, stored, task, converted.dropped > 0);
  directory.commit(converted.checkpoint);
  warn_of_dropped(converted, task, directory.log());
  return std::move(converted.checkpoint);
}

Checkpoint start_over(RunDirectory& directory, const Checkpoint& stored, const Task& task) {
  Checkpoint next = emptied(stored, task);
  clear_for_successor(directory, stored, task, true);
  directory.commit(next);
  return next;
}

}  // namespace furrow
