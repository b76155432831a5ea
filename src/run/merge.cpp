// Joins parts of a job into one run.
#include "run/calls.hpp"
#include "run/conclusion.hpp"
#include "run/finished.hpp"
#include "run/format_1.hpp"
#include "run/growing.hpp"
#include "run/migration.hpp"
#include "run/missing_parts.hpp"
#include "run/older_version.hpp"
#include "run/opening.hpp"
#include "run/part_checks.hpp"
#include "run/parts.hpp"

namespace furrow {
namespace {

/// A merge may run on a login node, so it computes no longer than this. `resume` does the rest.
constexpr const char* longest_rework = "10s";

/// The work of all the parts, in the numbers of the largest job.
struct Gathered {
  std::vector<PartWork> works;
  std::vector<std::string> names;
  std::vector<Json> histories;
  std::vector<std::string> unconverted;  ///< The parts of an earlier furrow of which some work was dropped.
  std::vector<std::string> unfitting;    ///< Those of another size of which some was.
  RangeSet carried;  ///< What the smaller jobs had done, with the short units that must now be done again.

  [[nodiscard]] bool drops_work_of(const std::string& name) const {
    return std::ranges::count(unconverted, name) + std::ranges::count(unfitting, name) > 0;
  }

  /// An older version's is converted in memory, and its directory stays as it is.
  PartWork& add(Part& part, const Task& task) {
    std::optional<Converted> converted;
    naming_part(part.directory, [&] {
      if (needs_migration(part.definition(), task)) converted = convert(part.checkpoint, task);
      const Checkpoint& current = converted ? converted->checkpoint : part.checkpoint;
      const Json notes = current.history.value("notes", Json::object());
      const Shape& shape = task.layout.shape();
      const bool is_exact = shape.same_on_all_devices && !shape.health_check &&
                            !notes.contains("converted") &&
                            !(notes.contains("format 1") && !task.definition.sources.is_null());
      works.push_back(
          {work_in(current.progress, task.layout), !part.definition().shard.is_whole(), is_exact});
      histories.push_back(current.history);
    });
    names.push_back(part.directory);
    if (converted && converted->dropped > 0) unconverted.push_back(part.directory);
    part.checkpoint.progress.journal = {};
    return works.back();
  }
};

Gathered gather(Context& context, const std::vector<SizeClass>& classes) {
  Gathered gathered;
  const SizeClass& largest = classes.front();
  for (Part* part : largest.parts) gathered.add(*part, *largest.task);
  for (const SizeClass& smaller : std::span(classes).subspan(1)) {
    context.options.devices.cpu_only = true;
    context.find_devices();
    Growing growing = naming_part(smaller.parts.front()->directory, [&] {
      return Growing(context, smaller.task, largest.task, smaller.probe);
    });
    if (largest.probe != 0 && growing.larger_probe() != largest.probe) {
      throw InputError(fmt::format("this program computes other tallies than {} holds. {}",
                                   largest.parts.front()->directory.string(), likely_causes));
    }
    std::vector<std::string> names;
    for (Part* part : smaller.parts) {
      StoredWork& work = gathered.add(*part, *smaller.task).work;
      if (growing.carry().groups_lost(work) > 0) {
        gathered.unfitting.push_back(part->directory);
      } else if (!largest.task->layout.shape().staged) {
        gathered.carried = gathered.carried | growing.carry().moved(work.done(smaller.task->layout));
      }
      growing.carry_over(work);
      names.push_back(part->directory);
    }
    if (smaller.task->size() != largest.task->size())
      context.log.info("the work of {} is carried over to {}", listed(names),
                       describe_size(largest.task->size()));
  }
  if (!gathered.unfitting.empty()) {
    context.log.warn("some work of {} does not fit the others', and is computed again",
                     listed(gathered.unfitting));
  }
  return gathered;
}

void warn_of_smaller_shares(const std::vector<SizeClass>& classes, const Log& log) {
  const Json size = classes.front().task->size();
  std::vector<std::string> names;
  for (const SizeClass& own : classes) {
    for (const Part* part : own.parts) {
      if (own.task->size() != size && !part->definition().shard.is_whole()) names.push_back(part->directory);
    }
  }
  if (!names.empty()) log.warn("not grown to {}: {}", describe_size(size), listed(names));
}

struct Merge {
  Context& context;
  const std::vector<JobType>& jobs;
  Path out;
  std::vector<Part> parts{};
  std::unique_ptr<RunDirectory> directory{};
  /// Whether the last of the parts is the run that `out` holds, which the merge then goes on from.
  bool builds_on_out = false;

  [[nodiscard]] bool is_out(const Path& path) const {
    std::error_code out_is_new;
    return std::filesystem::equivalent(path, out, out_is_new);
  }

  void read(const std::vector<std::string>& named) {
    const bool fresh = context.options.fresh;
    builds_on_out = !fresh && has_checkpoint(out);
    if (builds_on_out) directory = std::make_unique<RunDirectory>(out, context.log);
    parts = read_parts(named);
    const bool is_named =
        std::ranges::any_of(parts, [&](const Part& part) { return is_out(part.directory); });
    if (builds_on_out || (parts.size() > 1 && !shard_directories(out).empty()))
      std::erase_if(parts, [&](const Part& part) { return is_out(part.directory); });
    if (fresh) keep_newest_job(parts, jobs, context.log);
    if (!builds_on_out) return;
    Part held{out, directory->load().value()};
    if (!held.definition().shard.is_whole())
      throw InputError(
          fmt::format("{} is a {}; choose another --out", out.string(), held.definition().shard.kind()));
    if (!parts.empty()) check_held(held, is_named);
    parts.push_back(std::move(held));
  }

  /// Smaller shards may be meant to replace a larger run, so they join it only if it is named.
  void check_held(Part held, bool is_named) {
    const SizeClass largest = classes_of(parts, jobs).front();
    std::shared_ptr<Task> task = largest.task;
    const bool has_other_size = differs_in_size_alone(held.definition(), *task);
    if (has_other_size) {
      const std::shared_ptr<Task> own = task->at_size(task->size_in(held.definition().job.at("options")));
      if (is_named || parts.front().definition().shard.is_part || growth_between(*own, *task)) task = own;
    }
    upgrade(held.checkpoint, *task, out);
    const std::string difference = describe_difference(renamed(held.definition(), *task), task->definition);
    if (difference.empty()) return;
    std::vector<std::string> names;
    for (const Part* part : largest.parts) names.push_back(part->directory);
    throw InputError(
        fmt::format("{} holds a different job than {}: {}. {} another --out, or set it aside with --fresh",
                    out.string(), listed(names), difference,
                    has_other_size ? "To add them to it, name it before --out too. Or choose" : "Choose"));
  }

  Checkpoint join(const Gathered& gathered, const SizeClass& largest, const MissingParts& missing) const {
    const Task& task = *largest.task;
    const Combined combined = combine(gathered.works, task.layout);
    History history(nullptr);
    for (std::size_t part = 0; part < gathered.works.size(); ++part) {
      if (combined.is_used[part]) {
        history.absorb(gathered.histories[part]);
      } else if (!gathered.works[part].work.groups.empty() && !is_out(gathered.names[part])) {
        context.log.info("skipping {}: the others have its work, or most of it", gathered.names[part]);
      }
    }
    Checkpoint merged{
        task.definition, history.stored(), snapshot_of(combined.work, task.layout), {}, largest.probe};
    if (merged.progress.done.size() == task.layout.units()) return merged;
    merged.history["merged"] = missing.stored();
    return merged;
  }

  /// Claims `out`, and clears what the merged run takes the place of.
  void make_way(const Task& task, bool drops_work) {
    if (!directory) directory = std::make_unique<RunDirectory>(out, context.log);
    if (context.options.fresh) directory->set_aside();
    if (!has_checkpoint(out)) return make_way_for_outputs(*directory, task, nullptr);
    if (!builds_on_out) throw InputError(fmt::format("a run has just begun in {}", out.string()));
    const Checkpoint& held = parts.back().checkpoint;
    if (held.definition.config == task.definition.config && held.definition.job == task.definition.job &&
        !drops_work)
      return make_way_for_outputs(*directory, task, &held);
    clear_for_successor(*directory, held, task, drops_work);
  }

  /// Returns whether all that is left is to compute again what overlaps and growth have cost.
  bool run(Outcome& outcome) {
    if (builds_on_out && finished_summary(out) && replaces_check()) {
      directory->replace_last_check(parts.back().definition().job);
      parts.pop_back();
      builds_on_out = false;
    }
    const std::vector<SizeClass> classes = classes_of(parts, jobs);
    const Task& task = *classes.front().task;
    const Gathered gathered = gather(context, classes);
    check_parts(gathered.works, gathered.names, task);
    if (builds_on_out && finished_summary(out) && !differs_in_size_alone(parts.back().definition(), task)) {
      directory.reset();  // Restoring deleted results takes a claim of its own.
      Checkpoint held = read_run(out).checkpoint;
      const std::shared_ptr<Task> own = stored_task(jobs, out, held.definition);
      outcome = outcome_of(
          context, [&] { return find_finished(context, out, std::move(held), *own, true).value().ending; });
      return false;
    }

    RangeSet covered = gathered.carried;
    for (const PartWork& part : gathered.works) covered = covered | part.work.done(task.layout);
    const MissingParts missing(parts, task, covered);
    RunState state(task, out, join(gathered, classes.front(), missing));
    make_way(task, gathered.drops_work_of(out));
    if (covered.size() < task.layout.units()) {
      missing.warn(context.log);
      warn_of_smaller_shares(classes, context.log);
      if (!gathered.unconverted.empty()) {
        context.log.warn(
            "an earlier furrow left work in {} that cannot be converted, so it is computed again when the "
            "merged run is resumed",
            listed(gathered.unconverted));
      }
    }
    const u64 rework = state.units_left() - (task.layout.units() - covered.size());
    if (rework > 0)
      context.log.info("the parts overlap{}, so {} must be computed again",
                       classes.size() > 1 ? " or have grown" : "", counted(rework, "unit"));
    Committer committer(state, *directory);
    outcome = outcome_of(context, [&] {
      return as_user_input([&] { return conclude(context, state, &committer, nullptr); });
    });
    return rework > 0 && rework == state.units_left() && task.layout.shape().same_on_all_devices &&
           !task.layout.shape().health_check;
  }

  /// A health check's finished run says how the machine was, so newer parts take its place.
  [[nodiscard]] bool replaces_check() const {
    return parts.size() > 1 && stored_task(jobs, out, parts.back().definition())->layout.shape().health_check;
  }
};

}  // namespace

Outcome merge_runs(Context& context, const std::vector<JobType>& jobs,
                   const std::vector<std::string>& named) {
  if (!context.options.out) throw InputError("merge needs --out DIR, the directory of the merged run");
  if (named.empty()) throw InputError("merge needs the directories of the parts");
  const Path out = *context.options.out;
  Outcome outcome;
  {
    Merge merge{context, jobs, out};
    merge.read(named);
    if (!merge.run(outcome)) return outcome;
  }
  Request rework = context.request;
  rework.options = {{"cpu", true}, {"time-limit", longest_rework}, {"json", context.options.json}};
  Context resuming(context.cluster, rework, Clock::now());
  return run_request(resuming, jobs, out);
}

}  // namespace furrow
