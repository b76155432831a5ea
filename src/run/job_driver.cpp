#include "furrow/memory.hpp"
#include "run/attempt.hpp"
#include "run/drivers.hpp"
#include "run/finished.hpp"
#include "run/growing.hpp"
#include "run/opening.hpp"
#include "run/probe.hpp"
#include "run/round.hpp"

namespace furrow {
namespace {

/// Nothing if there is none, or none that can be read, which opening it will then report.
std::optional<LoadedCheckpoint> look_at_run(const Path& directory) try {
  return has_checkpoint(directory) ? std::optional(read_run(directory)) : std::nullopt;
} catch (const InputError&) {
  if (finished_summary(directory)) throw;
  return std::nullopt;
}

struct JobDriver {
  Context& context;
  const std::shared_ptr<Task>& task;
  bool by_directory;
  Cluster& cluster = context.cluster;
  std::shared_ptr<Task> smaller{};  ///< The stored run's job, if that must grow.
  // Rank 0 alone has these.
  Path path{};
  std::optional<Checkpoint> found{};
  std::string damage{};  ///< Why `found` is not the newest checkpoint.
  std::optional<Attempt> attempt{};

  /// Finds the directory, and lays the task out as the run there needs.
  void follow_stored_run() {
    const bool fresh = context.options.fresh;
    std::string encoded;
    cluster.on_root([&] {
      as_user_input([&] {
        path = directory_of(*task, context.options);
        if (std::optional<LoadedCheckpoint> loaded = fresh ? std::nullopt : look_at_run(path)) {
          found = std::move(loaded->checkpoint);
          damage = loaded->damage;
        }
        if (fresh && by_directory) found = read_run(path, Reading::without_journal).checkpoint;
      });
      if (found && by_directory) task->definition.shard = found->definition.shard;
      if (task->definition.shard.is_part) task->copy_every_input();
      // A part that starts over keeps its share, which only its checkpoint has.
      if (fresh && !task->definition.shard.is_part) found.reset();
      if (found) Json::to_cbor({found->definition.job, found->definition.segments}, encoded);
    });
    cluster.broadcast(encoded);
    if (encoded.empty()) return;
    cluster.together([&] {
      const Json pair = Json::from_cbor(encoded);
      const Definition stored{.job = pair.at(0)};
      if (!fresh && differs_in_size_alone(stored, *task))
        smaller = task->at_size(task->size_in(stored.job.at("options")));
      Task& same = smaller ? *smaller : *task;
      if (stored.job == same.definition.job) {
        same.lay_out(pair.at(1));
        if (found) same.take_scope(found->definition.scope);
      } else if (fresh) {
        throw InputError("a part can start over only as the job that it is; split another run for a new one");
      }
      if (smaller) lay_out_after(*smaller, *task, path);
    });
  }

  /// The directory's finished run, if it has one that these workers would compute alike.
  std::optional<Outcome> reuse_finished() {
    std::optional<FinishedRun> finished;
    cluster.on_root([&] {
      // A shard or a part is finished for its checkpoint's sake, so it computes again what that has lost.
      if (found && !context.options.fresh && !smaller &&
          (damage.empty() || found->definition.shard.is_whole()))
        finished = as_user_input(
            [&] { return find_finished(context, path, std::move(*found), *task, by_directory); });
      if (finished && !damage.empty()) {
        context.log.warn("{}: {}. The results stand, but growing falls back to the checkpoint before",
                         path.string(), damage);
      }
      found.reset();
    });
    Array<u64, 2> found_and_probe = {finished ? 1U : 0U, finished ? finished->probe : 0};
    cluster.broadcast_value(found_and_probe);
    if (found_and_probe[0] == 0) return std::nullopt;
    if (found_and_probe[1] != 0) {
      Workers workers(context, task);
      cluster.together([&] { workers.load(); });
      agreed_probe(context, task->layout, workers, found_and_probe[1]);
    }
    return outcome_of(context, [&] {
      leave_resume_file(context, path);
      return std::move(finished.value().ending);
    });
  }

  void open(Phases phases) {
    std::unique_ptr<RunDirectory> directory;
    std::optional<Checkpoint> stored;
    cluster.on_root([&] {
      require_memory(static_cast<double>(task->layout.words()) * sizeof(u64),
                     fmt::format("a job of {} tallies", task->layout.groups()));
      if (context.request.in_memory) return;
      as_user_input([&] {
        directory = std::make_unique<RunDirectory>(path, context.log);
        if (!smaller) stored = open_run(*directory, *task, context.options.fresh);
      });
    });
    if (smaller) stored = grow_run(context, directory.get(), std::exchange(smaller, {}), task);
    cluster.on_root(
        [&] { attempt.emplace(context, *task, std::move(directory), stored, std::move(phases)); });
    if (!cluster.is_root()) task->files->clear();
  }

  /// Works until the job is done or must stop. `sets` are what is pending, and then the surplus.
  void compute(std::vector<RangeSet> sets) {
    const Layout& layout = task->layout;
    // A run that has a probe stays untouched until the workers have passed it. Any other saves while they
    // start.
    const u64 stored_probe = attempt ? attempt->state().probe : 0;
    std::vector<u64> stage_ends;
    cluster.on_root([&] {
      if (stored_probe == 0) attempt->begin();
      stage_ends = attempt->state().ledger.stage_ends();
    });
    cluster.broadcast(stage_ends);

    Workers workers(context, task);
    cluster.together([&] { workers.load(); });
    const u64 probe = agreed_probe(context, layout, workers, stored_probe);
    std::vector<StageParameters> parameters;
    cluster.on_root([&] {
      const Ledger& ledger = attempt->state().ledger;
      attempt->state().probe = probe;
      if (stored_probe != 0) attempt->begin();
      if (layout.shape().parameters > 0) parameters = ledger.parameters_of(ledger.open_stages());
    });
    Loop loop(context, layout, workers, warm_up_units(layout, sets.back(), stage_ends));
    loop.share_parameters(parameters);

    if (attempt) attempt->start_clock();
    std::optional<std::string> stop;
    for (; !stop && !sets.empty(); sets.pop_back())
      stop = loop.run(std::move(sets.back()), stage_ends, attempt ? &*attempt : nullptr);
    cluster.on_root([&] { attempt->stop_clock(stop); });
  }

  Outcome run(Phases phases) {
    if (!context.request.in_memory) {
      follow_stored_run();
      if (std::optional<Outcome> outcome = reuse_finished()) return std::move(*outcome);
    }
    open(std::move(phases));
    std::vector<RangeSet> sets;
    cluster.on_root([&] {
      sets = attempt->state().ledger.surplus();
      if (RangeSet pending = attempt->state().pending(); !pending.empty()) sets.insert(sets.begin(), pending);
      if (sets.empty()) attempt->begin();
    });
    sets = sets_from_root(cluster, std::move(sets));
    if (!sets.empty()) compute(std::move(sets));
    return outcome_of(context, [&] { return attempt->finish(); });
  }
};

}  // namespace

Outcome drive_job(Context& context, const std::shared_ptr<Task>& task, bool by_directory, Phases phases) {
  Placement& placement = context.placement;
  context.cluster.together([&] {
    placement.reduction = choose_reduction(context.options.reduce, placement.views, placement.workers);
  });
  JobDriver driver{context, task, by_directory};
  Outcome outcome;
  guarding(context, driver.attempt, [&] { outcome = driver.run(std::move(phases)); });
  return outcome;
}

}  // namespace furrow
