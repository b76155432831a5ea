#include <spdlog/fmt/fmt.h>

#include "cli/commands.hpp"
#include "cli/config.hpp"
#include "store/run_directory.hpp"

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
  Options::Given given = overlay(options_from_config(context.line, job),
                                 options_in(stored.config, job, directory, directory), job);
  given.erase("shard");
  given["out"] = {parent};
  return {job.name, given, stored.shard.index, stored.shard.count, {}};
}

}  // namespace

LoadedCheckpoint read_run(const Path& directory) {
  return as_user_input([&] {
    // A live writer can move the files between two reads, so only a fault that stays is believed.
    for (int tries_left = 3;; --tries_left) {
      try {
        if (std::optional<LoadedCheckpoint> loaded = load_checkpoint(directory)) return std::move(*loaded);
        break;
      } catch (const std::runtime_error&) {
        if (tries_left == 0) throw;
      }
    }
    throw InputError(shard_directories(directory).empty()
                         ? fmt::format("{} holds no run: it has no {}", directory.string(), checkpoint_name)
                         : fmt::format("{} holds shards; name one shard's directory, or merge them first",
                                       directory.string()));
  });
}

StoredJob::StoredJob(const Context& context, const Path& directory, const Definition& definition, Shard shard)
    : type(job_of(definition.config, context.jobs, directory)),
      given(options_in(definition.config, type, directory, directory)),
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
  cluster.on_root([&] {
    Request request = line.job == nullptr
                          ? request_to_resume(context)
                          : Request{.job = line.job->name, .given = options_from_config(line, *line.job)};
    const JobType& job = job_named(request.job);
    files = read_inputs(overlay(line.given, request.given, job), job);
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
  cluster.together([&] {
    const JobType& job = line.job != nullptr ? *line.job : job_named(request.job);
    Options::Given given = overlay(line.given, request.given, job);
    options = take_run_options(given);
    task.emplace(job, given, files,
                 options->shard.value_or(Shard{request.stored_shard_index, request.stored_shard_count}));
  });
  if (!cluster.is_root()) files.clear();
  return run_attempt(cluster, *task, files, *options, context.invocation);
}

}  // namespace furrow
