#include "run/opening.hpp"

#include <spdlog/spdlog.h>

#include "run/format_1.hpp"
#include "run/migration.hpp"
#include "run/older_version.hpp"

namespace furrow {
namespace {

/// A default that an older version stored stands for two of today's jobs, and the other may have its run.
bool holds_other_job(const Path& directory, const Task& task) {
  const std::vector<Path> shards = shard_directories(directory);
  const std::optional<Json> summary = read_summary(shards.empty() ? directory : shards.front());
  return summary &&
         renamed(summary->at("job"), task.definition.job, task.older_versions) != task.definition.job;
}

}  // namespace

Path default_directory(const Task& task) {
  const auto named_for = [](const Json& job) {
    return fmt::format("runs/{}-{}", text_in(job.at("name")), fingerprint_of(job));
  };
  if (Path first = named_for(format_1_identity(task.definition.job)); std::filesystem::exists(first))
    return first;
  Path own = named_for(task.definition.job);
  if (std::filesystem::exists(own) || !std::filesystem::exists(own.parent_path())) return own;
  for (const OlderVersion& version : task.older_versions) {
    Path older = named_for(older_identity(task, version));
    if (std::filesystem::exists(older) && !holds_other_job(older, task)) return older;
  }
  return own;
}

void check_same_job(const Definition& stored, const Task& task, const Path& directory) {
  std::string difference = describe_difference(renamed(stored, task), task.definition);
  if (difference.empty() && stored.shard != task.definition.shard) difference = "it is another shard";
  if (difference.empty()) return;
  throw InputError(
      fmt::format("{} holds a different job: {}. Undo that change, start the job with another --out, or set "
                  "this run aside with --fresh",
                  directory.string(), difference));
}

std::optional<Checkpoint> open_run(RunDirectory& directory, const Task& task, const Options::Files& files,
                                   bool fresh) {
  const Shape& shape = task.layout.shape();
  if (fresh) directory.set_aside();
  if (std::optional<Checkpoint> stored = directory.load()) {
    upgrade(*stored, task, directory.path());
    if (was_misread(*stored, task, files, directory.path())) {
      spdlog::warn("furrow 1.0 misread the input of the run in {}, so it is computed again",
                   directory.path().string());
      return start_over(directory, *stored, task);
    }
    check_same_job(stored->definition, task, directory.path());
    if (needs_migration(stored->definition, task)) stored = migrate(directory, *stored, task);
    if (!shape.health_check || !(shape.survey || (task.scope() - stored->progress.done).empty())) {
      make_way_for_outputs(directory, task, &*stored);
      return stored;
    }
    directory.replace_last_check(task.definition.job);
  }
  make_way_for_outputs(directory, task, nullptr);
  return std::nullopt;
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

std::vector<std::string> final_names(const Shape& shape) {
  std::vector<std::string> names = shape.files;
  names.emplace_back(results_name);
  return names;
}

}  // namespace furrow
