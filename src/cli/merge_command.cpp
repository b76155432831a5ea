#include <spdlog/spdlog.h>

#include <boost/algorithm/string/join.hpp>

#include "cli/commands.hpp"
#include "cli/config.hpp"
#include "run/finished.hpp"
#include "run/format_1.hpp"
#include "run/migration.hpp"
#include "run/older_version.hpp"
#include "run/opening.hpp"
#include "run/probe.hpp"
#include "run/recorder.hpp"

namespace furrow {
namespace {

struct Part {
  Path directory;
  Checkpoint checkpoint;

  [[nodiscard]] const RangeSet& done() const { return checkpoint.progress.done; }
};

/// The runs in the named directories and in their shards, except the one in `out`.
std::vector<Part> read_parts(const std::vector<std::string>& named, const Path& out) {
  std::vector<Part> parts;
  for (const Path directory : named) {
    std::vector<Path> runs = shard_directories(directory);
    std::error_code out_is_new;
    if (runs.empty() ||
        (has_checkpoint(directory) && !std::filesystem::equivalent(directory, out, out_is_new)))
      runs.push_back(directory);
    for (const Path& run : runs) {
      LoadedCheckpoint loaded = read_run(run);
      if (!loaded.damage.empty())
        spdlog::warn("{}: {}; falling back to the checkpoint before", run.string(), loaded.damage);
      parts.push_back({run, std::move(loaded.checkpoint)});
    }
  }
  return parts;
}

std::string listed(std::vector<std::string> names) {
  constexpr std::size_t most_named = 100;
  const std::string more =
      names.size() > most_named ? fmt::format(" and {} more", names.size() - most_named) : "";
  names.resize(std::min(names.size(), most_named));
  return boost::join(names, ", ") + more;
}

/// The directories of the parts that are of `definition`'s job.
std::string parts_of(const Definition& definition, const std::vector<Part>& parts) {
  std::vector<std::string> names;
  for (const Part& part : parts) {
    if (describe_difference(part.checkpoint.definition, definition).empty()) names.push_back(part.directory);
  }
  return listed(names);
}

/// Throws InputError unless all the parts are of the task's job, and computed it alike.
void check_parts(const std::vector<const Part*>& candidates, const std::vector<Part>& parts,
                 const Task& task) {
  const Part* probed = nullptr;
  for (const Part* part : candidates) {
    const Definition& definition = part->checkpoint.definition;
    if (const std::string difference = describe_difference(definition, task.definition);
        !difference.empty()) {
      throw InputError(
          part == &parts.front()
              ? fmt::format("{} holds a different job than its own inputs give: {}", part->directory.string(),
                            difference)
              : fmt::format("{} holds a different job than {}: {}. Name only the directories of one job",
                            parts_of(definition, parts), parts_of(task.definition, parts), difference));
    }
    if (part->checkpoint.probe == 0) continue;
    if (probed != nullptr && probed->checkpoint.probe != part->checkpoint.probe) {
      throw InputError(fmt::format(
          "the same units gave other tallies in {} than in {}, so their work cannot be summed. {}",
          part->directory.string(), probed->directory.string(), likely_causes));
    }
    probed = part;
  }
}

/// The run that `out` holds, if a merge may build on it.
std::optional<Part> earlier_merge(RunDirectory& out, const std::vector<Part>& parts, const Task& task) {
  std::optional<Checkpoint> held = out.load();
  if (!held) return std::nullopt;
  upgrade(*held, task, out.path());
  if (const std::string difference = describe_difference(renamed(held->definition, task), task.definition);
      !difference.empty()) {
    throw InputError(fmt::format(
        "{} holds a different job than {}: {}. Choose another --out, or set it aside with --fresh",
        out.path().string(), parts_of(task.definition, parts), difference));
  }
  if (held->definition.shard.count > 1)
    throw InputError(fmt::format("{} is a shard; choose another --out", out.path().string()));
  if (needs_migration(held->definition, task)) {
    // A finished one is only shown, so its work is not needed.
    held = finished_summary(out.path()) ? Checkpoint{task.definition, {}, {}} : migrate(out, *held, task);
  }
  return Part{out.path(), std::move(*held)};
}

RangeSet union_of(const std::vector<const Part*>& parts) {
  std::vector<Range> ranges;
  for (const Part* part : parts)
    ranges.insert(ranges.end(), part->done().ranges().begin(), part->done().ranges().end());
  return RangeSet(std::move(ranges));
}

/// Parts that share no unit and hold all the work. Tallies cannot be split, so a partial overlap is refused.
std::vector<const Part*> choose_parts(std::vector<const Part*> parts) {
  std::stable_sort(parts.begin(), parts.end(),
                   [](const Part* a, const Part* b) { return a->done().size() > b->done().size(); });
  std::vector<const Part*> chosen;
  RangeSet covered;
  for (const Part* part : parts) {
    if ((part->done() & covered).empty()) {
      chosen.push_back(part);
      covered = covered | part->done();
      continue;
    }
    const Part* other = *std::find_if(chosen.begin(), chosen.end(), [&](const Part* taken) {
      return !(part->done() & taken->done()).empty();
    });
    if (!(part->done() - covered).empty()) {
      throw InputError(
          fmt::format("{} and {} overlap in part, so some units would count twice; leave one of them out",
                      other->directory.string(), part->directory.string()));
    }
    spdlog::info("skipping {}: {} contains its work", part->directory.string(), other->directory.string());
  }
  return chosen;
}

/// Converts the parts that an older version of the job stored, in memory: their directories stay as they are.
/// Shards may end at other units now, so each keeps only the work that no other part has.
/// Returns those of which some work was dropped.
std::vector<std::string> convert_older_parts(std::vector<Part>& parts, const Task& task) {
  std::vector<Part*> older;
  RangeSet room = task.scope();
  for (Part& part : parts) {
    if (needs_migration(part.checkpoint.definition, task)) {
      older.push_back(&part);
      continue;
    }
    // If it is another job, the refusal should name what the user changed.
    part.checkpoint.definition = renamed(part.checkpoint.definition, task);
    room = room - part.done();
  }
  std::ranges::stable_sort(older, std::greater(), [](const Part* part) { return part->done().size(); });
  std::vector<std::string> dropped;
  for (Part* part : older) {
    Converted converted = convert(part->checkpoint, task, room);
    if (converted.dropped > 0) dropped.push_back(part->directory);
    part->checkpoint = std::move(converted.checkpoint);
    room = room - part->done();
  }
  return dropped;
}

void name_missing_parts(const std::vector<Part>& parts, const Layout& layout, const RangeSet& done) {
  u64 count = 1;
  for (const Part& part : parts) count = std::max(count, part.checkpoint.definition.shard.count);
  std::vector<std::string> missing;
  std::vector<std::string> unfinished;
  for (u64 index = 0; index < count && count > 1; ++index) {
    const Range units = layout.part({index, count});
    if (done.contains(units)) continue;
    const auto present = std::ranges::find_if(parts, [&](const Part& part) {
      return part.checkpoint.definition.shard == Shard{index, count};
    });
    // One that an older version finished has nothing more to give.
    if (present != parts.end() && finished_summary(present->directory)) continue;
    (present != parts.end() ? unfinished : missing).push_back(shard_directory_name({index, count}));
  }
  if (!missing.empty()) spdlog::warn("missing: {}", listed(missing));
  if (!unfinished.empty()) spdlog::warn("unfinished: {}", listed(unfinished));
}

/// Shards of an earlier job stay where they are when their successors have another number.
void keep_newest_job(std::vector<Part>& parts, const std::vector<JobType>& jobs) {
  const Definition newest = std::max_element(parts.begin(), parts.end(), [](const Part& a, const Part& b) {
                              return last_saved(a.directory) < last_saved(b.directory);
                            })->checkpoint.definition;
  const OlderVersions& older = job_of(newest.config, jobs, parts.front().directory).older_versions;
  std::erase_if(parts, [&](const Part& part) {
    const Definition& own = part.checkpoint.definition;
    if (own.shard.count == newest.shard.count ||
        describe_difference(renamed(own, newest, older), newest).empty())
      return false;
    spdlog::info("leaving out {}, which is of an earlier job", part.directory.string());
    return true;
  });
}

Outcome merge(const Context& context, const Path& out, bool fresh) {
  std::vector<Part> parts = read_parts(context.line.directories, out);
  if (fresh) keep_newest_job(parts, context.jobs);
  // Only a part of today's version shows whether a former default was named.
  const auto current = std::ranges::find_if(parts, [&](const Part& part) {
    const Definition& own = part.checkpoint.definition;
    return std::ranges::none_of(context.jobs, [&](const JobType& job) {
      return own.job.at("name") == job.name && is_older(own.job, job.older_versions);
    });
  });
  if (current != parts.end()) std::rotate(parts.begin(), current, current + 1);
  const StoredJob stored(context, parts.front().directory, parts.front().checkpoint.definition, Shard{});
  const Task& task = stored.task;
  const Shape& shape = task.layout.shape();
  if (shape.survey) throw InputError("a survey of devices has no parts to merge");
  std::vector<const Part*> candidates;
  for (Part& part : parts) {
    upgrade(part.checkpoint, task, part.directory);
    candidates.push_back(&part);
  }
  const std::vector<std::string> unconverted = convert_older_parts(parts, task);
  check_parts(candidates, parts, task);
  if (fresh || !has_checkpoint(out))
    candidates = choose_parts(candidates);  // A refusal then changes nothing.

  RunDirectory directory(out);
  if (fresh) directory.set_aside();
  std::optional<Part> earlier = earlier_merge(directory, parts, task);
  if (earlier) {
    candidates.push_back(&*earlier);
    check_parts(candidates, parts, task);
    candidates.pop_back();
    if (finished_summary(out)) {
      if (!shape.health_check) {
        directory.release();  // Restoring deleted results takes a claim of its own.
        return find_finished(out, task, stored.files, true).value().outcome;
      }
      directory.replace_last_check(task.definition.job);
    } else if (!(earlier->done() - union_of(candidates)).empty()) {
      candidates.push_back(&*earlier);  // It has since been resumed, and has work of its own.
    }
  }
  make_way_for_outputs(directory, task, has_checkpoint(out) ? &earlier.value().checkpoint : nullptr);

  Recorder recorder(task, stored.files, directory, std::nullopt);
  for (const Part* part : choose_parts(candidates)) recorder.absorb(part->checkpoint);
  name_missing_parts(parts, task.layout, recorder.ledger().done());
  if (!unconverted.empty() && !recorder.pending().empty()) {
    spdlog::warn(
        "an earlier furrow left work in {} that cannot be converted, so it is computed again when the merged "
        "run is resumed",
        listed(unconverted));
  }
  return recorder.finish();
}

}  // namespace

ExitCode merge_command(const Context& context) {
  Options::Given given = context.line.given;
  const RunOptions options = take_run_options(given);
  if (!options.out) throw InputError("merge needs --out DIR, the directory of the merged run");
  const Path out = *options.out;
  return present(as_user_input([&] { return merge(context, out, options.fresh); }), options.json,
                 context.invocation.program);
}

}  // namespace furrow
