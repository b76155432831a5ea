// Shares what a run has left among directories that need no contact. The run itself is only read.
#include "base/side_by_side.hpp"
#include "furrow/hash.hpp"
#include "run/calls.hpp"
#include "run/format_1.hpp"
#include "run/migration.hpp"
#include "run/older_version.hpp"
#include "run/opening.hpp"
#include "run/run_state.hpp"
#include "work/stored_work.hpp"

namespace furrow {
namespace {

constexpr u64 most_parts = 100'000;

/// The first of the parts that share `left`.
Shard first_part(const Checkpoint& stored, const RangeSet& left, u64 count) {
  Hash hash;
  for (const Range& range : left.ranges()) hash.add(range.begin).add(range.end);
  const Shard::Source source =
      stored.definition.shard.is_whole() ? Shard::Source::whole : Shard::Source::share;
  return {0, count, true, hash.value(), stored.progress.done.empty() ? Shard::Source::none : source};
}

/// A part that has stages needs the tallies so far of the groups that it goes on with, and their records.
StoredWork work_for_part(const StoredWork& work, const Layout& layout, const RangeSet& scope) {
  StoredWork own;
  if (!layout.shape().staged) return own;
  layout.groups_of(scope).for_each([&](u64 group) {
    if (const GroupWork* begun = work.find(group)) own.groups.push_back(*begun);
  });
  if (!own.groups.empty()) own.records = work.records;
  return own;
}

/// A part that an earlier `split` of the same run made is left as it is, with any work that it has since
/// done.
void check_place(const Path& path, const Definition& part) {
  if (!has_checkpoint(path)) return;
  const Definition there = read_run(path, Reading::without_journal).checkpoint.definition;
  if (there.job == part.job && there.segments == part.segments && there.scope == part.scope) return;
  throw InputError(fmt::format("{} is a part of another split; choose another --out", path.string()));
}

void write_part(const Path& path, const Task& task, Checkpoint part, Json summary, const Log& log) {
  if (has_checkpoint(path) && read_summary(path)) return;
  RunDirectory directory(path, log);
  const Definition definition = part.definition;
  const RangeSet& scope = definition.scope.value();
  summary["run"].update(
      standing_of(path, definition.shard, (scope - part.progress.done).size(), scope.size()));
  if (!has_checkpoint(path)) {
    make_way_for_outputs(directory, task, nullptr);
    directory.store_inputs(definition.config, *task.files);
    directory.commit(std::move(part));
  }
  directory.store_config(definition.config);
  directory.write(summary_name, file_text(summary));
}

}  // namespace

std::vector<std::string> split_run(const Context& context, const std::vector<JobType>& jobs,
                                   const Path& directory, u64 count) {
  if (!context.options.out) throw InputError("split needs --out DIR, the directory for the parts");
  if (count == 0 || count > most_parts)
    throw InputError(fmt::format("a run splits into 1 to {} parts, not {}", most_parts, count));
  Checkpoint stored = read_run(directory).checkpoint;
  const std::shared_ptr<Task> task = stored_task(jobs, directory, stored.definition);
  const Layout& layout = task->layout;
  if (layout.shape().survey) throw InputError("a survey of devices has no parts");
  upgrade(stored, *task, directory);
  check_same_job(stored.definition, *task, directory);
  if (needs_migration(stored.definition, *task)) stored = convert(stored, *task).checkpoint;
  const RangeSet left = task->scope() - stored.progress.done;
  if (left.empty() || finished_summary(directory)) {
    throw InputError(
        fmt::format("{} has nothing left to share; to give it more, resume it with a larger size and a short "
                    "--time-limit",
                    directory.string()));
  }

  const std::vector<RangeSet> scopes = layout.parts_of(left, count);
  if (const auto idle = std::ranges::count_if(scopes, &RangeSet::empty); idle > 0) {
    context.log.warn("{} of the parts have no work, since only {} are left", idle,
                     layout.shape().staged ? counted(layout.groups_of(left).size(), "group") + " with stages"
                                           : counted(left.size(), "unit"));
  }
  std::vector<std::string> paths;
  task->copy_every_input();
  const auto definition_at = [&, first = first_part(stored, left, count)](u64 index) {
    Definition definition = task->definition;
    definition.shard = first;
    definition.shard.index = index;
    definition.scope = scopes[index];
    return definition;
  };
  for (u64 index = 0; index < count; ++index) {
    paths.push_back(Path(*context.options.out) / shard_directory_name({index, count, true}));
    check_place(paths.back(), definition_at(index));
  }

  const StoredWork work = work_in(stored.progress, layout);
  Json history = History(Json()).stored();
  if (stored.history.contains("notes")) history["notes"] = stored.history.at("notes");
  Json summary =
      RunState(*task, {}, Checkpoint{task->definition, history, {}}).summary("stopped", std::nullopt);
  summary["run"].erase("shard");
  std::filesystem::create_directories(*context.options.out);
  side_by_side(count, [&](u64 index) {
    Snapshot progress = snapshot_of(work_for_part(work, layout, scopes[index]), layout);
    write_part(paths[index], *task, {definition_at(index), history, std::move(progress), {}, stored.probe},
               summary, context.log);
  });
  return paths;
}

}  // namespace furrow
