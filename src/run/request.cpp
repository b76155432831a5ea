// From a request to a task on every rank, and from there to its driver.
#include <future>

#include "base/launcher.hpp"
#include "furrow/hash.hpp"
#include "run/calls.hpp"
#include "run/config.hpp"
#include "run/drivers.hpp"
#include "run/finished.hpp"
#include "run/older_version.hpp"
#include "store/run_files.hpp"

namespace furrow {
namespace {

/// What rank 0 has read for all: the other ranks need not see the files.
struct RootsReading {
  std::string job;
  Options::Given given;  ///< Beneath the request's own options.
  std::map<std::string, std::string> file_names{};
};

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RootsReading, job, given, file_names)

Options::Given options_from_config(const Request& request, const JobType& job) {
  const Options::Given typed = options_in(request.options, nullptr);
  const auto config = typed.find("config");
  if (config == typed.end()) return {};
  const Path path = config->second.back();
  return options_in(read_config(path), job.name, all_options(job), path, path.parent_path());
}

Path run_to_resume(const Context& context, const Path& named) {
  return context.options.shard ? named / shard_directory_name(*context.options.shard) : named;
}

/// A size may replace stored options, as an area does a position. One that they exclude is of another job.
void refuse_excluded(const Options::Given& typed, const Options::Given& stored, const JobType& job,
                     const Path& directory) {
  for (const Option& option : job.options) {
    for (const std::string& excluded : option.excludes) {
      if (!stored.contains(option.name) || !typed.contains(excluded)) continue;
      throw InputError(fmt::format("the run in {} has {}, so it takes no --{}", directory.string(),
                                   flag_for(option), excluded));
    }
  }
}

RootsReading read_stored_options(const Context& context, const std::vector<JobType>& jobs,
                                 const Path& named) {
  const Path directory = run_to_resume(context, named);
  if (context.options.out || context.request.in_memory)
    throw InputError("a run resumes in its own directory; copy that to go on elsewhere");
  const Definition stored = read_run(directory, Reading::without_journal).checkpoint.definition;
  const JobType& job = job_of(stored.config, jobs, directory);
  const Options::Given own =
      stored_options(named_options(stored, job.older_versions), job, directory, stored.shard.is_part);
  refuse_excluded(options_in(context.request.options, &job), own, job, directory);
  // The checkpoint refuses any job option that a --config would change.
  Options::Given given = overlay(options_from_config(context.request, job), own, job);
  given.erase("shard");
  given["out"] = {named};
  return {job.name, given};
}

Options::Given presets_for(const Context& context, const JobType& job, bool resumes) {
  Options::Given presets = context.presets;
  if (!resumes) return presets;
  for (const Option& option : job.options) presets.erase(option.name);
  for (const char* once : {"out", "fresh", "shard"}) presets.erase(once);
  return presets;
}

/// A finished run stays readable when its job cannot be made again, as from a book that furrow now refuses.
std::optional<Outcome> show_if_finished(const Context& context, const Path& named,
                                        const std::string& refusal) {
  const Options::Given typed = options_in(context.request.options, nullptr);
  std::optional<Json> summary;
  context.cluster.on_root([&] {
    if (typed.size() == context.request.options.size() && !context.options.fresh && !typed.contains("config"))
      summary = finished_summary(run_to_resume(context, named));
  });
  bool is_finished = summary.has_value();
  context.cluster.broadcast_value(is_finished);
  if (!is_finished) return std::nullopt;
  return outcome_of(context, [&] {
    context.log.warn(
        "the stored result may be wrong, since its job cannot be made again; mend the input, and run it with "
        "--fresh: {}",
        printable(refusal, "\n"));
    return stored_ending(context, run_to_resume(context, named), summary.value());
  });
}

/// CUDA takes half a second to start, which a large input's reading hides. A small input is not worth it:
/// its refusal, or its stored result, would wait for CUDA.
std::future<void> start_devices_beside(const Options::Files& files, const DeviceRequest& devices) {
  constexpr std::size_t large_bytes = 1 << 20;
  const auto is_large = [](const auto& file) { return file.second.bytes.size() >= large_bytes; };
  if (devices.cpu_only || std::ranges::none_of(files, is_large)) return {};
  return std::async(std::launch::async, open_gpus_early, devices.gpu_ids, tasks_on_this_host());
}

/// Ranks may have their own devices, as after mpirun's colon, but must agree on all that the loop does in
/// step.
void check_agreement(const Context& context, const Task& task) {
  Cluster& cluster = context.cluster;
  const RunOptions& options = context.options;
  const u64 own = Hash()
                      .add(FURROW_VERSION)
                      .add(fingerprint_of(task.definition.job))
                      .add(options.reduce)
                      .add(options.checkpoint_every)
                      .add(options.watchdog)
                      .add(u64{context.request.in_memory})
                      .add(u64{options.fresh})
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

/// Rank 0 reads the options beneath the request's and the input files, and every rank gets them.
struct Inputs {
  RootsReading reading{};
  std::shared_ptr<Options::Files> files = std::make_shared<Options::Files>();
  std::string missing_copy{};  ///< On rank 0: why a stored run's input cannot be read.

  void read(const Context& context, const std::vector<JobType>& jobs, const std::optional<Path>& resumed) {
    const Request& request = context.request;
    reading = resumed ? read_stored_options(context, jobs, *resumed)
                      : RootsReading{jobs.front().name, options_from_config(request, jobs.front())};
    const JobType& job = job_of({{"job", reading.job}}, jobs, "rank 0");
    reading.given = overlay(reading.given, presets_for(context, job, resumed.has_value()), job);
    Fields in_memory;
    for (const auto& [option, file] : request.files) {
      const auto declared = std::ranges::find(job.options, option, &Option::name);
      if (declared == job.options.end() || declared->kind != Option::Kind::file)
        throw InputError(
            fmt::format("the request has a file for --{}, but {} takes none by that name", option, job.name));
      in_memory.emplace_back(option, file.name);
    }
    reading.given = overlay(options_in(in_memory, &job), reading.given, job);
    const Options::Given given = overlay(options_in(request.options, &job), reading.given, job);
    try {
      *files = read_inputs(given, job, request.files);
    } catch (const InputError& error) {
      if (!resumed || std::string_view(error.what()).find(inputs_name) == std::string_view::npos) throw;
      missing_copy = fmt::format("{}. Restore it, or give the job's own command line again", error.what());
    }
    for (const auto& [option, file] : *files) reading.file_names[option] = file.name;
  }

  void broadcast(Cluster& cluster) {
    std::string encoded;
    nlohmann::json::to_cbor(nlohmann::json(reading), encoded);
    cluster.broadcast(encoded);
    reading = nlohmann::json::from_cbor(encoded).get<RootsReading>();
    for (const auto& [option, name] : reading.file_names) {
      (*files)[option].name = name;
      cluster.broadcast((*files)[option].bytes);
    }
  }
};

}  // namespace

Outcome run_request(Context& context, const std::vector<JobType>& jobs, const std::optional<Path>& resumed) {
  Cluster& cluster = context.cluster;
  Inputs inputs;
  cluster.on_root([&] { inputs.read(context, jobs, resumed); });
  inputs.broadcast(cluster);

  std::shared_ptr<Task> task;
  std::future<void> starting_devices;
  try {
    cluster.together([&] {
      if (!inputs.missing_copy.empty()) throw InputError(inputs.missing_copy);
      const JobType& job = resumed ? job_of({{"job", inputs.reading.job}}, jobs, "rank 0") : jobs.front();
      Options::Given given = overlay(options_in(context.request.options, &job), inputs.reading.given, job);
      context.options = take_run_options(given);
      if (context.request.in_memory && (context.options.out || context.options.resume_file))
        throw InputError("a run in memory has no directory; leave out `out` and `resume-file`");
      starting_devices = start_devices_beside(*inputs.files, context.options.devices);
      task = std::make_shared<Task>(job, given, inputs.files);
      task->definition.shard = context.options.shard.value_or(Shard{});
    });
  } catch (const SharedFailure& failure) {
    if (!resumed || !failure.is_of_input()) throw;
    if (std::optional<Outcome> shown = show_if_finished(context, *resumed, failure.what())) return *shown;
    throw;
  }

  Phases phases(context.started);
  phases.end("reading");
  check_agreement(context, *task);
  cluster.set_watchdog(context.options.watchdog);
  context.find_devices();
  if (const std::optional<Survey> survey = task->layout.shape().survey)
    return drive_survey(context, task, *survey, std::move(phases));
  return drive_job(context, task, resumed.has_value(), std::move(phases));
}

}  // namespace furrow
