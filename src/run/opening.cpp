#include "run/opening.hpp"

#include "run/format_1.hpp"
#include "run/migration.hpp"
#include "run/older_version.hpp"
#include "store/resume_file.hpp"

namespace furrow {
namespace {

/// Of the run in the directory, or of its first shard.
std::optional<Json> identity_in(const Path& directory) {
  const std::vector<Path> shards = shard_directories(directory);
  const Path& run = shards.empty() ? directory : shards.front();
  if (const std::optional<Json> summary = read_summary(run)) return summary->at("job");
  // A run has no summary while it grows.
  try {
    return read_run(run, Reading::without_journal).checkpoint.definition.job;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

/// A default that an older version stored stands for two of today's jobs, and the other may have its run.
bool holds_other_job(const Path& directory, const Task& task) {
  const std::optional<Json> job = identity_in(directory);
  return job && renamed(*job, task.definition.job, task.type.older_versions) != task.definition.job;
}

bool has_grown(const Path& directory, const Task& task) {
  const std::optional<Json> job = identity_in(directory);
  return job && task.size_in(job->at("options")) != task.size();
}

Path default_directory(const Task& task) {
  const auto named_for = [](const Json& job) {
    return fmt::format("runs/{}-{}", text_in(job.at("name")), fingerprint_of(job));
  };
  u64 copies = 0;
  if (Path first = named_for(format_1_identity(task.definition.job));
      std::filesystem::exists(first) && !has_grown(first, task))
    return first;
  Path own = named_for(task.definition.job);
  // A run that has grown keeps the name that it began with.
  for (const std::string name = own; has_grown(own, task);) own = fmt::format("{}-{}", name, ++copies);
  if (std::filesystem::exists(own) || !std::filesystem::exists(own.parent_path())) return own;
  for (const OlderVersion& version : task.type.older_versions) {
    Path older = named_for(older_identity(task, version));
    if (std::filesystem::exists(older) && !holds_other_job(older, task)) return older;
    // Format 1 had a program's sources in its version.
    Path first = named_for(format_1_identity(older_identity(task, version)));
    if (first != older && std::filesystem::exists(first) && !has_grown(first, task)) return first;
  }
  return own;
}

}  // namespace

Path directory_of(const Task& task, const RunOptions& options) {
  if (options.resume_file) check_resume_file(*options.resume_file);
  const Path directory = options.out ? Path(*options.out) : default_directory(task);
  return options.shard ? directory / shard_directory_name(*options.shard) : directory;
}

void check_same_job(const Definition& stored, const Task& task, const Path& directory) {
  std::string difference = describe_difference(renamed(stored, task), task.definition);
  if (difference.empty() && stored.shard != task.definition.shard) {
    if (stored.shard.is_part)
      throw InputError(fmt::format("{} is a part; go on with it by `resume`", directory.string()));
    difference = "it is another shard";
  }
  if (difference.empty() &&
      (stored.segments != task.definition.segments || stored.scope != task.definition.scope))
    difference = "it has just been replaced";
  if (difference.empty()) return;
  throw InputError(
      fmt::format("{} holds a different job: {}. Undo that change, start the job with another --out, or set "
                  "this run aside with --fresh",
                  directory.string(), difference));
}

std::optional<Checkpoint> open_run(RunDirectory& directory, const Task& task, bool fresh) {
  if (fresh) directory.set_aside();
  if (std::optional<Checkpoint> stored = directory.load()) {
    upgrade(*stored, task, directory.path());
    if (was_misread(*stored, task, directory.path())) {
      directory.log().warn("furrow 1.0 misread the input of the run in {}, so it is computed again",
                           directory.path().string());
      return start_over(directory, *stored, task);
    }
    check_same_job(stored->definition, task, directory.path());
    if (needs_migration(stored->definition, task)) stored = migrate(directory, *stored, task);
    if (!task.layout.shape().health_check || !(task.scope() - stored->progress.done).empty()) {
      make_way_for_outputs(directory, task, &*stored);
      return stored;
    }
    directory.replace_last_check(task.definition.job);
  }
  make_way_for_outputs(directory, task, nullptr);
  return std::nullopt;
}

void open_survey(RunDirectory& directory, const Task& task, bool fresh) {
  if (fresh) directory.set_aside();
  if (std::optional<Checkpoint> stored = directory.load()) {
    upgrade(*stored, task, directory.path());
    check_same_job(stored->definition, task, directory.path());
    directory.replace_last_check(task.definition.job);
  }
  make_way_for_outputs(directory, task, nullptr);
}

void make_way_for_outputs(const RunDirectory& directory, const Task& task, const Checkpoint* stored) {
  const Shape& shape = task.layout.shape();
  std::vector<std::string> names = final_names(shape);
  if (stored == nullptr) {
    for (const std::string& name : final_names(shape)) names.push_back(partial_name(name));
    for (const std::string_view name : {summary_name, config_name, report_name}) names.emplace_back(name);
  } else if (is_whole(*stored)) {
    return;  // They are its own, and stay.
  } else if (stored->format == 1) {
    // It gave a job's own files their final names from the first stop on.
    for (const std::string& name : shape.files) {
      if (std::filesystem::exists(directory.path() / name))
        rename_file(directory.path() / name, directory.path() / partial_name(name));
    }
  }
  directory.refuse_foreign_files(names);
}

void clear_for_successor(RunDirectory& directory, const Checkpoint& stored, const Task& task,
                         bool keeps_copy) {
  make_way_for_outputs(directory, task, &stored);
  if (keeps_copy || is_whole(stored)) directory.keep_copy();
  // The summary goes first, since it is what says that a run is finished.
  directory.remove(summary_name);
  directory.remove(report_name);
  for (const std::string& name : final_names(task.layout.shape())) {
    directory.remove(name);
    directory.remove(partial_name(name));
  }
  directory.remove_config(stored.definition.config);
  sync_directory(directory.path());
}

std::vector<std::string> final_names(const Shape& shape) {
  std::vector<std::string> names = shape.files;
  names.emplace_back(results_name);
  return names;
}

}  // namespace furrow
