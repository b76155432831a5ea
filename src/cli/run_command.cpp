#include <spdlog/spdlog.h>

#include <future>

#include "cli/commands.hpp"
#include "cli/config.hpp"
#include "report/format.hpp"
#include "run/finished.hpp"
#include "run/older_version.hpp"

namespace furrow {
namespace {

/// What rank 0 has read for all: the other ranks need not see the files.
struct Request {
  std::string job;
  Options::Given given;  ///< Beneath the command line.
  u64 stored_shard_index = 0;
  u64 stored_shard_count = 1;
  std::map<std::string, std::string> file_names;
};

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Request, job, given, stored_shard_index, stored_shard_count, file_names)

Options::Given options_from_config(const CommandLine& line, const JobType& job) {
  const auto config = line.given.find("config");
  if (config == line.given.end()) return {};
  const Path path = config->second.back();
  return options_in(read_config(path), job, path, path.parent_path());
}

Request request_to_resume(const Context& context) {
  const Path parent = context.line.directories.front();
  Options::Given typed = context.line.given;
  const std::optional<Shard> shard = take_run_options(typed).shard;
  const Path directory = shard ? parent / shard_directory_name(*shard) : parent;

  const Definition stored = read_run(directory).checkpoint.definition;
  const JobType& job = job_of(stored.config, context.jobs, directory);
  // The checkpoint refuses any job option that a --config would change.
  Options::Given given =
      overlay(options_from_config(context.line, job),
              options_in(named_options(stored, job.older_versions), job, directory, directory), job);
  given.erase("shard");
  given["out"] = {parent};
  return {job.name, given, stored.shard.index, stored.shard.count, {}};
}

/// A finished run stays readable when its job cannot be made again, as from a book that furrow now refuses.
bool show_if_finished(const Context& context, const std::string& refusal) {
  if (!context.invocation.by_directory) return false;
  Options::Given typed = context.line.given;
  const RunOptions options = take_run_options(typed);
  Path directory = context.line.directories.front();
  if (options.shard) directory /= shard_directory_name(*options.shard);
  std::optional<Json> summary = finished_summary(directory);
  if (!summary || options.fresh || context.line.given.contains("config")) return false;
  spdlog::warn(
      "the stored result may be wrong, since its job cannot be made again; mend the input, and run it with "
      "--fresh: {}",
      printable(refusal, "\n"));
  present(stored_outcome(directory, std::move(*summary)), options.json, context.invocation.program);
  return true;
}

/// CUDA takes half a second to start, which a large input's reading hides. A small input is not worth it:
/// its refusal, or its stored result, would wait for CUDA.
std::future<void> start_devices_beside(const Options::Files& files, const DeviceRequest& devices) {
  constexpr std::size_t large_bytes = 1 << 20;
  const auto is_large = [](const auto& file) { return file.second.bytes.size() >= large_bytes; };
  if (devices.cpu_only || std::ranges::none_of(files, is_large)) return {};
  return std::async(std::launch::async, open_gpus_early, devices.gpu_ids, tasks_on_this_host());
}

}  // namespace

StoredJob::StoredJob(const Context& context, const Path& directory, const Definition& definition, Shard shard)
    : type(job_of(definition.config, context.jobs, directory)),
      given(options_in(named_options(definition, type.older_versions), type, directory, directory)),
      files(read_inputs(given, type)),
      task(type, given, files, shard) {}

ExitCode run_command(const Context& context) {
  Cluster& cluster = context.cluster;
  const CommandLine& line = context.line;
  const auto job_named = [&](const std::string& name) -> const JobType& {
    return job_of({{"job", name}}, context.jobs, "rank 0");
  };

  std::string encoded;
  Options::Files files;
  std::string missing_copy;
  cluster.on_root([&] {
    Request request = line.job == nullptr
                          ? request_to_resume(context)
                          : Request{.job = line.job->name, .given = options_from_config(line, *line.job)};
    const JobType& job = job_named(request.job);
    try {
      files = read_inputs(overlay(line.given, request.given, job), job);
    } catch (const InputError& error) {
      if (line.job != nullptr || std::string_view(error.what()).find(inputs_name) == std::string_view::npos)
        throw;
      missing_copy = fmt::format("{}. Restore it, or give the job's own command line again", error.what());
    }
    for (const auto& [option, file] : files) request.file_names[option] = file.name;
    nlohmann::json::to_cbor(nlohmann::json(request), encoded);
  });
  cluster.broadcast(encoded);
  const auto request = nlohmann::json::from_cbor(encoded).get<Request>();
  for (const auto& [option, name] : request.file_names) {
    files[option].name = name;
    cluster.broadcast(files[option].bytes);
  }

  std::optional<RunOptions> options;
  std::optional<Task> task;
  std::future<void> starting_devices;
  try {
    cluster.on_root([&] {
      if (!missing_copy.empty()) throw InputError(missing_copy);
    });
    cluster.together([&] {
      const JobType& job = line.job != nullptr ? *line.job : job_named(request.job);
      Options::Given given = overlay(line.given, request.given, job);
      options = take_run_options(given);
      starting_devices = start_devices_beside(files, options->devices);
      task.emplace(job, given, files,
                   options->shard.value_or(Shard{request.stored_shard_index, request.stored_shard_count}));
    });
  } catch (const SharedFailure& failure) {
    bool shown = false;
    cluster.on_root(
        [&] { shown = failure.code() == exit_bad_input && show_if_finished(context, failure.what()); });
    cluster.broadcast_value(shown);
    if (!shown) throw;
    return exit_complete;
  }
  if (!cluster.is_root()) files.clear();
  return run_attempt(cluster, *task, files, *options, context.invocation);
}

}  // namespace furrow
