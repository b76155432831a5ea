#include "run/parts.hpp"

#include "base/format.hpp"
#include "run/config.hpp"
#include "run/format_1.hpp"
#include "run/growing.hpp"
#include "run/older_version.hpp"

namespace furrow {
namespace {

Part read_part(const Path& directory) {
  LoadedCheckpoint loaded = read_run(directory);
  if (!loaded.damage.empty() && !loaded.newest_is_missing) {
    throw InputError(
        fmt::format("{}: {}. Get another copy of it, {}or leave it out", directory.string(), loaded.damage,
                    loaded.checkpoint.definition.shard.is_whole() ? "" : "resume it to mend it, "));
  }
  return {directory, std::move(loaded.checkpoint)};
}

/// The directories of the parts that are of `definition`'s job.
std::string parts_of(const Definition& definition, const std::vector<Part>& parts) {
  std::vector<std::string> names;
  for (const Part& part : parts) {
    if (naming_part(part.directory, [&] {
          return describe_difference(part.definition(), definition);
        }).empty())
      names.push_back(part.directory);
  }
  return listed(names);
}

/// Only a part of today's version shows whether a former default was named.
const Part& model_among(const std::vector<Part>& parts, const std::vector<JobType>& jobs) {
  const auto current = std::ranges::find_if(parts, [&](const Part& part) {
    const Json& own = part.definition().job;
    return std::ranges::none_of(jobs, [&](const JobType& job) {
      return own.at("name") == job.name && is_older(own, job.older_versions);
    });
  });
  return current != parts.end() ? *current : parts.front();
}

SizeClass& class_of(const Part& part, std::vector<SizeClass>& classes) {
  const Definition& own = part.definition();
  const std::shared_ptr<Task> model = classes.front().task;
  const bool has_other_size = differs_in_size_alone(own, *model);
  const Json size = has_other_size ? model->size_in(own.job.at("options")) : model->size();
  const auto found = std::ranges::find_if(classes, [&](const SizeClass& known) {
    return known.task->size() == size && known.task->definition.segments == own.segments;
  });
  if (found != classes.end()) return *found;
  std::shared_ptr<Task> task = model->at_size(size);
  if (nlohmann::json(own.job) == nlohmann::json(task->definition.job)) task->lay_out(own.segments);
  return classes.emplace_back(SizeClass{std::move(task)});
}

void check_probe(SizeClass& own, const Part& part) {
  if (part.checkpoint.probe == 0) return;
  if (own.probe == 0) own.probe = part.checkpoint.probe;
  if (own.probe == part.checkpoint.probe) return;
  const Part* first =
      *std::ranges::find(own.parts, own.probe, [](const Part* other) { return other->checkpoint.probe; });
  throw InputError(
      fmt::format("the same units gave other tallies in {} than in {}, so their work cannot be summed. {}",
                  part.directory.string(), first->directory.string(), likely_causes));
}

double share_done_in(const SizeClass& own) {
  RangeSet done;
  for (const Part* part : own.parts) done = done | part->checkpoint.progress.done;
  return static_cast<double>(done.size()) / static_cast<double>(own.task->layout.units());
}

void put_largest_first(std::vector<SizeClass>& classes) {
  for (SizeClass& other : classes) {
    const bool is_better = other.task->size() == classes.front().task->size()
                               ? share_done_in(other) > share_done_in(classes.front())
                               : growth_between(*classes.front().task, *other.task).has_value();
    if (is_better) std::swap(classes.front(), other);
  }
  const SizeClass& largest = classes.front();
  for (const SizeClass& other : classes) {
    if (other.task->size() == largest.task->size() || growth_between(*other.task, *largest.task)) continue;
    throw InputError(
        fmt::format("{} has {} and {} has {}, and neither contains the other. Grow one of them until it does",
                    other.parts.front()->directory.string(), describe_size(other.task->size()),
                    largest.parts.front()->directory.string(), describe_size(largest.task->size())));
  }
}

}  // namespace

void rethrow_naming(const Path& directory) {
  const auto damaged = [&](std::string_view how) {
    return InputError(
        fmt::format("{} is damaged: {}. Get another copy of it, or leave it out", directory.string(), how));
  };
  try {
    throw;
  } catch (const InputError& error) {
    if (std::string_view(error.what()).find(directory.string()) != std::string_view::npos) throw;
    throw InputError(fmt::format("{}: {}", directory.string(), error.what()));
  } catch (const Json::exception&) {
    throw damaged("it lacks what a run holds");
  } catch (const std::logic_error&) {
    throw damaged("its work does not fit its job");
  }
}

std::vector<Part> read_parts(const std::vector<std::string>& named) {
  std::vector<Part> parts;
  std::set<Path> seen;
  for (const Path directory : named) {
    std::vector<Path> runs = shares_in(directory);
    if (runs.empty() || has_checkpoint(directory)) runs.push_back(directory);
    for (const Path& run : runs) {
      if (seen.insert(std::filesystem::weakly_canonical(run)).second) parts.push_back(read_part(run));
    }
  }
  return parts;
}

void keep_newest_job(std::vector<Part>& parts, const std::vector<JobType>& jobs, const Log& log) {
  const Definition newest = std::max_element(parts.begin(), parts.end(), [](const Part& a, const Part& b) {
                              return last_saved(a.directory) < last_saved(b.directory);
                            })->checkpoint.definition;
  const OlderVersions& older = job_of(newest.config, jobs, parts.front().directory).older_versions;
  std::erase_if(parts, [&](const Part& part) {
    const Definition& own = part.checkpoint.definition;
    if (own.shard.count == newest.shard.count ||
        describe_difference(renamed(own, newest, older), newest).empty())
      return false;
    log.info("leaving out {}, which is of an earlier job", part.directory.string());
    return true;
  });
}

std::vector<SizeClass> classes_of(std::vector<Part>& parts, const std::vector<JobType>& jobs) {
  const Part& model = model_among(parts, jobs);
  std::vector<SizeClass> classes = {
      {naming_part(model.directory, [&] { return stored_task(jobs, model.directory, model.definition()); })}};
  Task& models_task = *classes.front().task;
  if (models_task.layout.shape().survey) throw InputError("a survey of devices has no parts to merge");
  models_task.definition.shard = {};
  models_task.definition.scope.reset();

  for (Part& part : parts) {
    SizeClass& own = *naming_part(part.directory, [&] { return &class_of(part, classes); });
    const std::string difference = naming_part(part.directory, [&] {
      upgrade(part.checkpoint, *own.task, part.directory);
      return describe_difference(renamed(part.definition(), *own.task), own.task->definition);
    });
    if (!difference.empty()) {
      throw InputError(
          &part == &model
              ? fmt::format("{} holds a different job than its own inputs give: {}", part.directory.string(),
                            difference)
              : fmt::format("{} holds a different job than {}: {}. Name only the directories of one job",
                            parts_of(part.definition(), parts), parts_of(model.definition(), parts),
                            difference));
    }
    own.parts.push_back(&part);
    check_probe(own, part);
  }
  std::erase_if(classes, [](const SizeClass& own) { return own.parts.empty(); });
  put_largest_first(classes);
  // The merged run must outlast the parts.
  if (model.definition().shard.is_part) classes.front().task->copy_every_input();
  return classes;
}

}  // namespace furrow
