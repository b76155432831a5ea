#include "run/attempt.hpp"

#include <spdlog/spdlog.h>

#include "furrow/hash.hpp"
#include "furrow/memory.hpp"
#include "report/format.hpp"
#include "run/finished.hpp"
#include "run/loop.hpp"
#include "run/opening.hpp"
#include "run/probe.hpp"
#include "run/survey.hpp"
#include "store/resume_file.hpp"

namespace furrow {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DeviceSpec, name, uuid, id)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RankView, host, gpus, why_no_gpu, cpu, cores, cpu_threads, nccl_host_id)

namespace {

/// Short enough that a stop is prompt, and long enough that reducing costs a thousandth.
constexpr double longest_round = 1;

/// How long a run that is stopping may spend on its rows so far, once it has saved.
constexpr double stop_patience = 1;

/// Ranks may have their own devices, as after mpirun's colon, but must agree on all that the loop does in
/// step.
void check_agreement(Cluster& cluster, const Task& task, const RunOptions& options) {
  const u64 own = Hash()
                      .add(FURROW_VERSION)
                      .add(fingerprint_of(task.definition.job))
                      .add(options.reduce)
                      .add(options.checkpoint_every)
                      .add(options.watchdog)
                      .value();
  u64 roots = own;
  cluster.broadcast_value(roots);
  cluster.together([&] {
    if (own == roots) return;
    throw InputError(
        fmt::format("rank {} has other options or another program than rank 0; only the devices may differ",
                    cluster.rank()));
  });
}

/// Has every worker compute the probe units. Throws a SharedFailure unless all get the same, and what rank 0
/// has `stored`, unless that is 0.
u64 agreed_probe(Cluster& cluster, Team& team, const Crew& crew, u64 stored) {
  std::vector<u64> probes;
  cluster.together([&] { probes = team.probe(); });
  probes = cluster.all_gather(probes, crew.first_workers());
  cluster.on_root([&] {
    const auto odd = std::find_if(probes.begin(), probes.end(),
                                  [&](u64 probe) { return probe != (stored != 0 ? stored : probes[0]); });
    if (odd == probes.end()) return;
    throw InputError(fmt::format(
        "the same units give other tallies on {} than {}, so their work cannot be summed. {}. Mend that{}",
        crew.describe_worker(static_cast<std::size_t>(odd - probes.begin())),
        stored != 0 ? "in the stored run" : "on " + crew.describe_worker(0), likely_causes,
        stored != 0
            ? ", go back to the build and the kind of device that began the run, or start over with --fresh"
            : ", or use one kind of device"));
  });
  return probes.front();
}

/// What rank 0 holds. While it does, a run that is abandoned is marked as failed.
class Books {
 public:
  Books(Cluster& cluster, const Task& task, const Options::Files& files, const RunOptions& options,
        const Path& path, const Phases& phases)
      : cluster_(cluster),
        directory_(path),
        recorder_(task, files, directory_, open_run(directory_, task, files, options.fresh),
                  options.checkpoint_every, phases) {
    cluster.on_abandon([this](const std::string& message) {
      recorder_.fail(message);
      directory_.release();
    });
  }
  ~Books() { cluster_.on_abandon({}); }
  Books(const Books&) = delete;
  Books& operator=(const Books&) = delete;

  Recorder& recorder() { return recorder_; }

 private:
  Cluster& cluster_;
  RunDirectory directory_;
  Recorder recorder_;
};

struct Attempt {
  Cluster& cluster;
  const Task& task;
  const Options::Files& files;
  const RunOptions& options;
  const Invocation& invocation;
  const Crew& crew;
  const Phases& phases;
  // Rank 0 alone has these.
  Path directory{};
  std::optional<Books> books{};

  Recorder* recorder() { return books ? &books->recorder() : nullptr; }
  [[nodiscard]] const std::vector<DeviceSpec>& devices() const {
    return crew.workers[static_cast<std::size_t>(cluster.rank())];
  }

  void leave_resume_file() const {
    if (options.resume_file) write_resume_file(*options.resume_file, directory, options.repeatable);
  }

  void begin() {
    recorder()->begin(crew, [this] { leave_resume_file(); });
  }

  /// Shows the directory's finished run, if it has one that these workers would compute alike.
  std::optional<ExitCode> reuse_finished() {
    std::optional<FinishedRun> finished;
    cluster.on_root([&] {
      as_user_input([&] {
        directory = options.out ? Path(*options.out) : default_directory(task);
        if (options.shard) directory /= shard_directory_name(*options.shard);
        if (options.resume_file) check_resume_file(*options.resume_file);
        if (!options.fresh) finished = find_finished(directory, task, files, invocation.by_directory);
      });
    });
    Array<u64, 2> found_and_probe = {finished ? 1U : 0U, finished ? finished->probe : 0};
    cluster.broadcast_value(found_and_probe);
    if (found_and_probe[0] == 0) return std::nullopt;
    if (found_and_probe[1] != 0) {
      Team team(cluster, devices(), options.watchdog);
      cluster.together([&] { team.load(*task.job, task.layout, options.launch); });
      agreed_probe(cluster, team, crew, found_and_probe[1]);
    }
    return conclude([&] {
      leave_resume_file();
      return finished.value().outcome;
    });
  }

  /// Works until the job is done or must stop.
  void compute(RangeSet pending) {
    // A run that has a probe stays untouched until the workers have passed it. Any other saves while they
    // start.
    const u64 stored_probe = books ? recorder()->probe() : 0;
    std::vector<u64> stage_ends;
    std::optional<Deadline> deadline;
    cluster.on_root([&] {
      if (stored_probe == 0) begin();
      stage_ends = recorder()->ledger().stage_ends();
      deadline.emplace(invocation.started, options.time_limit);
    });
    cluster.broadcast(stage_ends);

    Team team(cluster, devices(), options.watchdog);
    cluster.together([&] { team.load(*task.job, task.layout, options.launch); });
    const u64 probe = agreed_probe(cluster, team, crew, stored_probe);
    std::vector<WorkerSpeed> speeds;
    cluster.together([&] {
      if (books) recorder()->set_probe(probe);
      if (stored_probe != 0) begin();
      speeds = team.warm_up(warm_up_units(task.layout, pending, stage_ends));
    });
    const std::unique_ptr<Reducer> reducer = make_reducer(crew.reduction, cluster, devices().front());
    const std::vector<std::size_t> first_workers = crew.first_workers();
    Planner planner(task.layout, std::move(pending), std::move(stage_ends),
                    cluster.all_gather(speeds, first_workers),
                    std::min(longest_round, options.checkpoint_every / 3));

    if (books) recorder()->start_clock(options.progress);
    const int signal = Loop{cluster,  task.layout,   planner,    team,
                            *reducer, first_workers, recorder(), deadline ? &*deadline : nullptr}
                           .run();
    if (!deadline) return;
    recorder()->stop_clock();
    if (!planner.pending().empty())
      spdlog::info("stopping for {}", signal != 0 ? signal_name(signal) : deadline->reason());
  }

  /// Rank 0 presents what `outcome` gives. All get the exit code.
  ExitCode conclude(const std::function<Outcome()>& outcome) {
    ExitCode code = exit_complete;
    cluster.on_root([&] { code = present(outcome(), options.json, invocation.program); });
    cluster.broadcast_value(code);
    return code;
  }

  ExitCode run() {
    if (const std::optional<ExitCode> code = reuse_finished()) return *code;
    std::vector<Range> pending;
    cluster.on_root([&] {
      require_memory(static_cast<double>(task.layout.words()) * sizeof(u64),
                     fmt::format("a job of {} tallies", task.layout.groups()));
      as_user_input([&] { books.emplace(cluster, task, files, options, directory, phases); });
      pending = recorder()->pending().ranges();
      if (task.layout.shape().survey || pending.empty()) begin();
    });
    cluster.broadcast(pending);
    if (task.layout.shape().survey) {
      run_survey(cluster, task, options, crew, recorder());
    } else if (!pending.empty()) {
      compute(RangeSet(pending));
    }
    return conclude([&] { return recorder()->finish(stop_patience); });
  }
};

}  // namespace

std::vector<RankView> exchange_views(Cluster& cluster, const DeviceRequest& request) {
  std::string own;
  cluster.together([&] { nlohmann::json::to_cbor(nlohmann::json(look_around(request)), own); });
  std::vector<RankView> views;
  for (const std::string& view : cluster.all_gather(own))
    views.push_back(nlohmann::json::from_cbor(view).get<RankView>());
  return views;
}

ExitCode present(const Outcome& outcome, bool as_json, const std::string& program) {
  if (const Json& run = outcome.summary.at("run"); run.at("reused")) {
    spdlog::info("the result is stored in {}, computed {} on {}; --fresh computes it again",
                 text_in(run.at("directory")), run.value("updated", ""), run.value("devices", ""));
  }
  try {
    print(as_json ? file_text(outcome.summary) : format_summary(outcome.summary, outcome.preview));
  } catch (const std::system_error& error) {
    spdlog::warn("{}; the result is in {}", error.what(), text_in(outcome.summary.at("run").at("directory")));
  }
  if (!outcome.passed) spdlog::error("the check has failed; {} says where", outcome.preview.file);
  if (outcome.summary.at("status") == "complete") return outcome.passed ? exit_complete : exit_failed;
  const std::string directory = outcome.summary.at("run").at("directory");
  spdlog::info("{}: {} resume {}", outcome.starts_over ? "to start over" : "saved; to go on",
               shell_word(program), shell_word(directory.starts_with('-') ? "./" + directory : directory));
  return exit_stopped;
}

ExitCode run_attempt(Cluster& cluster, Task& task, const Options::Files& files, const RunOptions& options,
                     const Invocation& invocation) {
  Phases phases(invocation.started);
  phases.end("reading");
  check_agreement(cluster, task, options);
  cluster.set_watchdog(options.watchdog);
  Crew crew{.views = exchange_views(cluster, options.devices)};
  crew.workers = place_workers(crew.views);
  if (const std::optional<Survey> survey = task.layout.shape().survey) {
    if (survey->list_only) {
      cluster.on_root([&] { print(list_devices(crew)); });
      return exit_complete;
    }
    cluster.together([&] {
      if (options.shard) throw InputError("--shard: a survey of devices has no parts");
      choose_devices(crew, survey->device);
      task.survey(crew.first_workers().back());
    });
  }
  cluster.together([&] {
    crew.reduction =
        task.layout.shape().survey ? "mpi" : choose_reduction(options.reduce, crew.views, crew.workers);
  });

  Attempt attempt{cluster, task, files, options, invocation, crew, phases};
  try {
    return attempt.run();
  } catch (const SharedFailure& failure) {
    if (attempt.books) attempt.recorder()->fail(failure.what());
    throw;
  } catch (const std::exception& error) {
    cluster.abandon(error.what());
  }
}

}  // namespace furrow
