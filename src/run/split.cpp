// Shares what a run has left among directories that need no contact. The run itself is only read.
#include "base/side_by_side.hpp"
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

/// Each gets a copy of every input, even of one that the run only names.
Definition definition_of_part(const Task& task, Shard shard, RangeSet scope) {
  Definition definition = task.definition;
  for (const auto& [option, file] : *task.files) {
    if (definition.config.contains(option)) definition.config[option] = stored_input_path(option, file.name);
  }
  definition.shard = shard;
  definition.scope = std::move(scope);
  return definition;
}

/// A part that has stages needs the tallies so far of the groups that it goes on with.
StoredWork work_for_part(const StoredWork& work, const Layout& layout, const RangeSet& scope) {
  StoredWork own;
  if (!layout.shape().staged) return own;
  layout.groups_of(scope).for_each([&](u64 group) {
    if (const GroupWork* begun = work.find(group)) own.groups.push_back(*begun);
  });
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
  const auto definition_at = [&](u64 index) {
    return definition_of_part(*task, {index, count, true}, scopes[index]);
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
