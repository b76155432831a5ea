#include "run/opening.hpp"

#include <spdlog/spdlog.h>

#include "run/format_1.hpp"

namespace furrow {

Path default_directory(const Task& task) {
  const auto named_for = [](const Json& job) {
    return fmt::format("runs/{}-{}", text_in(job.at("name")), fingerprint_of(job));
  };
  const Path older = named_for(format_1_identity(task.definition.job));
  return std::filesystem::exists(older) ? older : Path(named_for(task.definition.job));
}

void check_same_job(const Definition& stored, const Task& task, const Path& directory) {
  std::string difference = describe_difference(stored, task.definition);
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
      directory.set_aside();
    } else {
      check_same_job(stored->definition, task, directory.path());
      if (!shape.health_check || !(shape.survey || (task.scope() - stored->progress.done).empty())) {
        make_way_for_outputs(directory, task, &*stored);
        return stored;
      }
      directory.replace_last_check(task.definition.job);
    }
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
  } else if (stored->progress.done.size() == task.layout.units()) {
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
