// How far a run, or the shards and parts in a directory, have come. It changes nothing.
#include "base/side_by_side.hpp"
#include "run/calls.hpp"
#include "run/format_1.hpp"
#include "run/older_version.hpp"
#include "store/claim.hpp"
#include "store/run_files.hpp"

namespace furrow {
namespace {

/// The run's summary, with `writer` added. A run whose writer has died is stopped, whatever it last wrote.
Json status_of(const Path& directory) {
  // The writer first: one that ends in between has then written its last summary.
  const std::optional<Writer> writer = Claim::live_writer(directory);
  Json summary = read_summary(directory).value_or(Json());
  if (summary.is_null()) {
    // Killed or still busy between its first checkpoint and its first summary, or the summary was lost.
    const Checkpoint checkpoint = read_run(directory).checkpoint;
    summary = {{"schema", 1},
               {"job", checkpoint.definition.job},
               {"status", "running"},
               {"result", nullptr},
               {"run",
                {{"reused", false},
                 {"units_done", json_of(checkpoint.progress.done.size())},
                 {"units_total", nullptr},
                 {"share_done", nullptr}}}};
    summary["run"].update(checkpoint.history);
  }
  summary["run"]["directory"] = directory.string();
  if (!writer && summary["status"] == "running") {
    summary["status"] = "stopped";
    summary["run"]["interrupted"] = true;
  }
  summary["writer"] = {{"alive", writer.has_value()}};
  if (writer) summary["writer"].update({{"host", writer->host}, {"pid", writer->pid}});
  return summary;
}

/// Runs of one job at several sizes merge.
Json without_size(Json job, const std::vector<JobType>& jobs) {
  const auto type = std::ranges::find(jobs, text_in(job.at("name")), &JobType::name);
  if (type == jobs.end()) return job;
  for (const std::string& name : size_names(*type)) job.at("options").erase(name);
  job.erase("units");
  return job;
}

bool is_same_job(const Json& a, const Json& b, const std::vector<JobType>& jobs) {
  const auto is_earlier_name = [&](const Json& earlier, const Json& later) {
    return without_size(earlier, jobs) == without_size(format_1_identity(later), jobs) ||
           std::ranges::any_of(jobs, [&](const JobType& job) {
             return later.at("name") == job.name && renamed(earlier, later, job.older_versions) == later;
           });
  };
  return without_size(a, jobs) == without_size(b, jobs) || is_earlier_name(a, b) || is_earlier_name(b, a);
}

std::filesystem::file_time_type saved_at(const Json& status) {
  return last_saved(text_in(status.at("run").at("directory")));
}

const Json& newest_of(const Json& shards) {
  return *std::max_element(shards.begin(), shards.end(),
                           [](const Json& a, const Json& b) { return saved_at(a) < saved_at(b); });
}

Json status_of_shards(const Json& shards) {
  const bool alive = std::any_of(shards.begin(), shards.end(),
                                 [](const Json& shard) { return shard.at("writer").at("alive"); });
  return {{"schema", 1},
          {"job", newest_of(shards).at("job")},
          {"status", alive ? "running" : "stopped"},
          {"writer", {{"alive", alive}}},
          {"shards", shards}};
}

Json statuses_of(const std::vector<Path>& directories, const std::vector<JobType>& jobs) {
  std::vector<Json> statuses(directories.size());
  // Each may watch another machine's claim for seconds.
  side_by_side(directories.size(), [&](u64 index) { statuses[index] = status_of(directories[index]); });
  Json shards = statuses;
  if (shards.empty()) return shards;
  const Json newest = newest_of(shards).at("job");
  for (Json& shard : shards) {
    if (!is_same_job(shard.at("job"), newest, jobs)) shard["of_earlier_job"] = true;
  }
  return shards;
}

}  // namespace

Json status_of_directory(const std::vector<JobType>& jobs, const Path& directory) {
  const Json shards = statuses_of(shares_in(directory), jobs);
  if (shards.empty()) return status_of(directory);
  if (!has_checkpoint(directory)) return status_of_shards(shards);

  Json own = status_of(directory);
  if (const Json& newest = newest_of(shards);
      is_same_job(newest.at("job"), own.at("job"), jobs) || saved_at(newest) < saved_at(own)) {
    own["shards"] = shards;
    return own;
  }
  Json status = status_of_shards(shards);
  status["earlier_run"] = own;
  return status;
}

}  // namespace furrow
