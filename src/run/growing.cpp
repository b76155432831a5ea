#include "run/growing.hpp"

#include "base/format.hpp"
#include "run/format_1.hpp"
#include "run/migration.hpp"
#include "run/older_version.hpp"
#include "run/opening.hpp"
#include "run/probe.hpp"
#include "run/round.hpp"

namespace furrow {
namespace {

Json segments_of(const Task& task) {
  return task.definition.segments.empty() ? Json::array({task.size()}) : task.definition.segments;
}

/// A segment that both have is carried whole. A job without segments may also grow into the first of them.
std::vector<GroupCarry> carries_between(const Task& smaller, const Task& larger) {
  const Json here = segments_of(smaller);
  const Json there = segments_of(larger);
  std::vector<GroupCarry> carries(smaller.layout.groups());
  const u64 groups = carries.size() / here.size();
  for (std::size_t segment = 0; segment < here.size(); ++segment) {
    const auto place = static_cast<u64>(std::find(there.begin(), there.end(), here[segment]) - there.begin());
    for (u64 group = 0; place < there.size() && group < groups; ++group)
      carries[segment * groups + group] = {place * groups + group, all_units};
  }
  if (here.size() > 1 || carries.front().same_units > 0) return carries;

  const std::shared_ptr<Task> first =
      larger.definition.segments.empty() ? nullptr : larger.at_size(there.front());
  const std::optional<Growth> growth = growth_between(smaller, first ? *first : larger);
  for (u64 group = 0; growth && !growth->additions && group < groups; ++group) {
    carries[group] = {
        group, growth->same_units ? growth->same_units(group) : smaller.layout.units_of(group).size() - 1};
  }
  return carries;
}

class Subtraction final : public RoundKeeper {
 public:
  Subtraction(StoredWork& work, bool takes_records) : work_(work), takes_records_(takes_records) {}

  Orders orders() override { return {INFINITY, takes_records_ ? last_record : Record{}}; }

  NextStages enter(const RoundTotal& round, std::span<const WorkReport> /*reports*/) override {
    round.tallies.for_each([&](u64 group, std::span<const u64> tally) {
      subtract_words(tally,
                     std::ranges::lower_bound(work_.groups, group, {}, &GroupWork::group)->tally.data());
    });
    if (!takes_records_ || round.records.empty()) return {};
    const std::set<Record> emitted(round.records.begin(), round.records.end());
    std::erase_if(work_.records, [&](const Record& record) { return emitted.contains(record); });
    return {};
  }

 private:
  StoredWork& work_;
  bool takes_records_;
};

Context without_stop(Context context) {
  context.stop = nullptr;
  return context;
}

/// What the directory holds, as a run of today's `smaller`.
Converted current_form(const Checkpoint& stored, const Task& smaller, const RunDirectory& directory) {
  if (was_misread(stored, smaller, directory.path())) {
    directory.log().warn("furrow 1.0 misread the input of the run in {}, so it is computed again",
                         directory.path().string());
    return {emptied(stored, smaller), 0, 1};
  }
  check_same_job(stored.definition, smaller, directory.path());
  if (!needs_migration(stored.definition, smaller)) return {stored};
  Converted converted = convert(stored, smaller);
  warn_of_dropped(converted, smaller, directory.log());
  return converted;
}

/// The stored inputs need the stored options that say how to read them.
Json config_after(const Json& stored, const Task& task) {
  Json config = task.with_size(stored, task.size());
  return nlohmann::json(config) == nlohmann::json(task.definition.config) ? task.definition.config : config;
}

}  // namespace

bool differs_in_size_alone(const Definition& stored, const Task& task) {
  const Json& asked = task.definition.job;
  const Json job = renamed(stored.job, asked, task.type.older_versions);
  return !task.layout.shape().health_check && job.at("name") == asked.at("name") &&
         task.size_in(job.at("options")) != task.size() &&
         nlohmann::json(task.with_size(job.at("options"), task.size())) ==
             nlohmann::json(asked.at("options"));
}

std::optional<Growth> growth_between(const Task& smaller, const Task& larger) {
  std::optional<Growth> growth = larger.plain->growth_from(*smaller.plain);
  if (!growth || growth->additions) return growth;
  const Shape before = smaller.plain->shape();
  const Shape after = larger.plain->shape();
  const bool is_larger = before.items <= after.items &&
                         before.group_units.size() <= after.group_units.size() &&
                         std::equal(before.group_units.begin(), before.group_units.end(),
                                    after.group_units.begin(), std::less_equal());
  return is_larger ? growth : std::nullopt;
}

void lay_out_after(const Task& smaller, Task& task, const Path& directory) {
  const std::optional<Growth> growth = growth_between(smaller, task);
  if (!growth) {
    const Json asked = task.size();
    for (const auto& option : asked.items()) {
      if (smaller.size().contains(option.key()) || growth_between(task, smaller)) continue;
      throw InputError(
          fmt::format("{} holds a run without --{}, and none of its work would be of use with {}. "
                      "Start the job with another --out, or set this run aside with --fresh",
                      directory.string(), option.key(), describe_size(asked)));
    }
    throw InputError(
        fmt::format("{} holds a run of {}, which {} does not contain. A run can grow, but not shrink: give a "
                    "size that contains the stored one, start the job with another --out, or set this run "
                    "aside with --fresh",
                    directory.string(), describe_size(smaller.size()), describe_size(task.size())));
  }
  if (!growth->additions) return;
  Json segments = segments_of(smaller);
  for (const Fields& addition : *growth->additions) segments.push_back(json_of(addition));
  task.lay_out(segments);
}

Growing::Growing(const Context& context, const std::shared_ptr<const Task>& smaller,
                 const std::shared_ptr<const Task>& larger, u64 probe)
    : context_(without_stop(context)),
      smaller_(*smaller),
      larger_(*larger),
      carry_(smaller->layout, larger->layout, carries_between(*smaller, *larger)),
      workers_(context_, smaller) {
  Cluster& cluster = context.cluster;
  const std::pair<RangeSet, RangeSet> samples = carry_.samples();
  std::vector<u64> in_larger;
  {
    Workers workers(context_, larger);
    cluster.together([&] {
      workers.load();
      in_larger = workers.probe(samples.second);
    });
    larger_probe_ = agreed_probe(context_, larger_.layout, workers, 0);
  }
  cluster.together([&] { workers_.load(); });
  agreed_probe(context_, smaller_.layout, workers_, probe);
  cluster.together([&] {
    if (workers_.probe(samples.first) == in_larger) return;
    throw InputError(fmt::format(
        "{} cannot grow: at another size its finished units give other tallies. Start it with another --out",
        larger_.type.name));
  });
}

void Growing::carry_over(StoredWork& work) {
  Cluster& cluster = context_.cluster;
  const Layout& layout = smaller_.layout;
  std::vector<RangeSet> changed;
  std::vector<StageParameters> parameters;
  cluster.on_root([&] {
    changed = carry_.cut(work);
    if (changed.empty() || layout.shape().parameters == 0) return;
    layout.groups_of(changed.front()).for_each([&](u64 group) {
      const GroupWork& own = *work.find(group);
      parameters.push_back(smaller_.job->stage_parameters(
          group, own.tally.data(), lesser(own.stage_end, layout.units_of(group).size())));
    });
  });
  // A record that the job can check is true at any size. Any other may be a short unit's best.
  const bool takes_records = !smaller_.job->record_check();
  Subtraction subtraction(work, takes_records);
  for (const RangeSet& units : sets_from_root(cluster, changed)) {
    if (!loop_) loop_.emplace(context_, layout, workers_, warm_up_units(layout, units, {}));
    loop_->share_parameters(parameters);
    loop_->run(units, {}, cluster.is_root() ? &subtraction : nullptr);
  }
  cluster.on_root([&] {
    carry_.renumber(work, *larger_.job);
    if (takes_records && work.groups.empty()) work.records.clear();
  });
}

std::optional<Checkpoint> grow_run(const Context& context, RunDirectory* directory,
                                   const std::shared_ptr<Task>& smaller, const std::shared_ptr<Task>& task) {
  std::optional<Checkpoint> stored;
  Converted current{};
  StoredWork work;
  context.cluster.on_root([&] {
    stored = as_user_input([&] { return directory->load(); });
    if (!stored)
      throw InputError(fmt::format("the run in {} has just been removed", directory->path().string()));
    upgrade(*stored, *smaller, directory->path());
    current = current_form(*stored, *smaller, *directory);
    work = work_in(std::exchange(current.checkpoint.progress, {}), smaller->layout);
  });

  Growing growing(context, smaller, task, current.checkpoint.probe);
  const u64 lost = growing.carry().groups_lost(work);
  growing.carry_over(work);

  std::optional<Checkpoint> grown;
  context.cluster.on_root([&] {
    const Shard shard = task->definition.shard;
    if (!shard.is_whole()) task->definition.scope = growing.carry().scope(smaller->scope(), shard);
    grown = {task->definition,
             current.checkpoint.history,
             snapshot_of(work, task->layout),
             {},
             growing.larger_probe()};
    grown->definition.config = config_after(current.checkpoint.definition.config, *task);
    as_user_input([&] {
      clear_for_successor(*directory, *stored, *task, lost + current.dropped > 0);
      directory->commit(*grown);
    });
    context.log.info("the run grows from {} to {}", describe_size(smaller->size()),
                     describe_size(task->size()));
    if (lost > 0) {
      context.log.warn("the work on {} is of no use at this size, and is computed again",
                       counted(lost, task->layout.shape().groups_are_rows ? "row" : "group"));
    }
  });
  return grown;
}

}  // namespace furrow
