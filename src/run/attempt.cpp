#include "run/attempt.hpp"

#include <spdlog/spdlog.h>

#include "furrow/hash.hpp"
#include "report/format.hpp"
#include "run/loop.hpp"
#include "run/survey.hpp"

namespace furrow {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DeviceSpec, name, uuid, id)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RankView, host, gpus, why_no_gpu, cpu, cores, cpu_threads, nccl_host_id)

namespace {

/// Short enough that a stop is prompt, and long enough that reducing costs a thousandth.
constexpr double longest_round = 1;

/// Ranks may have their own devices, as after mpirun's colon, but must agree on all that the loop does in
/// step.
void check_agreement(Cluster& cluster, const Task& task, const RunOptions& options) {
  const u64 own = Hash()
                      .add(FURROW_VERSION)
                      .add(task.fingerprint())
                      .add(options.reduce)
                      .add(options.checkpoint_every)
                      .add(options.watchdog)
                      .value();
  u64 roots = own;
  cluster.broadcast_value(roots);
  cluster.together([&] {
    if (own == roots) return;
    throw InputError(
        fmt::format("rank {} has other options or another furrow than rank 0; only the devices may differ",
                    cluster.rank()));
  });
}

Path directory_for(const Task& task, const RunOptions& options) {
  Path path = options.out.value_or(
      fmt::format("runs/{}-{}", text_in(task.definition.job.at("name")), task.fingerprint()));
  return options.shard ? path / shard_directory_name(*options.shard) : path;
}

void write_resume_file(const Task& task, const RunOptions& options) {
  if (!options.resume_file) return;
  Replacement file(*options.resume_file);
  file.write(std::string("resume") + '\0' + std::filesystem::absolute(directory_for(task, options)).string() +
             '\0');
  for (const std::string& argument : options.repeatable) file.write(argument + '\0');
  file.sync();
  file.put_in_place();
}

bool must_run_again(const Task& task, const Checkpoint& stored) {
  const Shape& shape = task.layout.shape();
  if (!shape.health_check || !describe_difference(stored.definition.job, task.definition.job).empty())
    return false;
  return shape.survey || (task.scope() - stored.progress.done).empty();
}

/// What rank 0 holds. While it does, a run that is abandoned is marked as failed.
class Books {
 public:
  Books(Cluster& cluster, const Task& task, const Options::Files& files, const RunOptions& options)
      : cluster_(cluster),
        directory_(directory_for(task, options)),
        recorder_(task, files, directory_, open(task, options.fresh)) {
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
  std::optional<Checkpoint> open(const Task& task, bool fresh) {
    if (!fresh) {
      std::optional<Checkpoint> stored = directory_.load();
      if (!stored || !must_run_again(task, *stored)) return stored;
    }
    directory_.set_aside();
    return directory_.load();
  }

  Cluster& cluster_;
  RunDirectory directory_;
  Recorder recorder_;
};

/// Works until the job is done or must stop.
void compute(Cluster& cluster, const Task& task, const RunOptions& options, Clock::time_point started,
             const Crew& crew, RangeSet pending, Recorder* recorder) {
  std::vector<u64> stage_ends;
  std::optional<Deadline> deadline;
  if (cluster.is_root()) {
    stage_ends = recorder->ledger().stage_ends();
    deadline.emplace(started, options.time_limit);
  }
  cluster.broadcast(stage_ends);

  const std::vector<std::size_t> first_workers = crew.first_workers();
  const std::vector<DeviceSpec>& devices = crew.workers[static_cast<std::size_t>(cluster.rank())];
  Team team(cluster, devices, options.watchdog);
  std::vector<WorkerSpeed> speeds;
  cluster.together([&] {
    team.load(*task.job, task.layout, options.launch);
    speeds = team.warm_up(pending.ranges().back());
  });
  const std::unique_ptr<Reducer> reducer = make_reducer(crew.reduction, cluster, devices.front());
  Planner planner(task.layout, std::move(pending), std::move(stage_ends),
                  cluster.all_gather(speeds, first_workers),
                  std::min(longest_round, options.checkpoint_every / 3));

  if (cluster.is_root()) recorder->start_clock(options.checkpoint_every, options.progress);
  const int signal = Loop{cluster,  task.layout,   planner,  team,
                          *reducer, first_workers, recorder, deadline ? &*deadline : nullptr}
                         .run();
  if (!cluster.is_root()) return;
  recorder->stop_clock();
  if (!planner.pending().empty())
    spdlog::info("stopping for {}", signal != 0 ? signal_name(signal) : deadline->reason());
}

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
  print(as_json ? file_text(outcome.summary) : format_summary(outcome.summary, outcome.preview));
  if (!outcome.passed) spdlog::error("the check has failed; {} says where", outcome.preview.file);
  if (outcome.summary.at("status") == "complete") return outcome.passed ? exit_complete : exit_failed;
  const std::string directory = outcome.summary.at("run").at("directory");
  spdlog::info("{}: {} resume {}", outcome.starts_over ? "to start over" : "saved; to go on",
               shell_word(program), shell_word(directory.starts_with('-') ? "./" + directory : directory));
  return exit_stopped;
}

ExitCode run_attempt(Cluster& cluster, Task& task, const Options::Files& files, const RunOptions& options,
                     const Invocation& invocation) {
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
  const auto tally_bytes =
      static_cast<double>(task.layout.groups() * task.layout.tally_words() * sizeof(u64));
  cluster.together([&] {
    crew.reduction = task.layout.shape().survey
                         ? "mpi"
                         : choose_reduction(options.reduce, crew.views, crew.workers, tally_bytes);
  });

  std::optional<Books> books;
  ExitCode code = exit_complete;
  try {
    std::vector<Range> pending;
    cluster.on_root([&] {
      as_user_input([&] { books.emplace(cluster, task, files, options); });
      books->recorder().begin(crew);
      as_user_input([&] { write_resume_file(task, options); });
      pending = books->recorder().pending().ranges();
    });
    cluster.broadcast(pending);
    if (task.layout.shape().survey) {
      run_survey(cluster, task, options, crew, books ? &books->recorder() : nullptr);
    } else if (!pending.empty()) {
      compute(cluster, task, options, invocation.started, crew, RangeSet(pending),
              books ? &books->recorder() : nullptr);
    }
    cluster.on_root([&] { code = present(books->recorder().finish(), options.json, invocation.program); });
    cluster.broadcast_value(code);
  } catch (const SharedFailure& failure) {
    if (books) books->recorder().fail(failure.what());
    throw;
  } catch (const std::exception& error) {
    cluster.abandon(error.what());
  }
  return code;
}

}  // namespace furrow
