#include <spdlog/fmt/fmt.h>

#include <future>

#include "cli/commands.hpp"
#include "report/console.hpp"
#include "report/format.hpp"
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

std::string describe_writer(const Json& status) {
  const Json& writer = status.at("writer");
  if (!writer.at("alive")) return status.at("run").contains("interrupted") ? "none: it was killed" : "none";
  return fmt::format("alive: process {} on {}", writer.at("pid").dump(), text_in(writer.at("host")));
}

std::string format_status(const Json& status) {
  TextRows rows = {{"job", text_in(status.at("job").at("name"))},
                   {"status", text_in(status.at("status"))},
                   {"writer", describe_writer(status)}};
  if (status.at("run").contains("updated"))
    rows.push_back({"last saved", text_in(status.at("run").at("updated"))});
  const TextRows details = describe_run(status);
  rows.insert(rows.end(), details.begin(), details.end());
  return format_table(rows);
}

std::string headline_of(const Json& result) {
  if (result.contains("matches")) return text_in(result.at("matches")) + " matches";
  return result.contains("verdict") && !result.at("verdict").is_null() ? text_in(result.at("verdict")) : "";
}

bool is_same_job(const Json& a, const Json& b, const std::vector<JobType>& jobs) {
  const auto is_earlier_name = [&](const Json& earlier, const Json& later) {
    return earlier == format_1_identity(later) || std::ranges::any_of(jobs, [&](const JobType& job) {
             return later.at("name") == job.name && renamed(earlier, later, job.older_versions) == later;
           });
  };
  return a == b || is_earlier_name(a, b) || is_earlier_name(b, a);
}

std::filesystem::file_time_type saved_at(const Json& status) {
  return last_saved(text_in(status.at("run").at("directory")));
}

const Json& newest_of(const Json& shards) {
  return *std::max_element(shards.begin(), shards.end(),
                           [](const Json& a, const Json& b) { return saved_at(a) < saved_at(b); });
}

std::string format_shards(const Json& shards, const std::vector<JobType>& jobs) {
  const Json& job = newest_of(shards).at("job");
  bool is_mixed = false;
  TextRows rows = {{"shard", "status", "done", "rate", "time left", "result", "writer"}};
  for (const Json& shard : shards) {
    const Json& run = shard.at("run");
    const bool is_current = is_same_job(shard.at("job"), job, jobs);
    is_mixed = is_mixed || !is_current;
    rows.push_back({Path(run.at("directory").get<std::string>()).filename(),
                    text_in(shard.at("status")) + (is_current ? "" : " (an earlier job)"),
                    run.at("share_done").is_null() ? "" : format_percent(run.at("share_done")),
                    run.contains("rate") && run.contains("items")
                        ? format_rate(run.at("rate"), text_in(run.at("items")))
                        : "",
                    run.contains("seconds_left") ? format_duration(run.at("seconds_left")) : "",
                    headline_of(shard.at("result")), describe_writer(shard)});
  }
  return format_table(rows) +
         (is_mixed
              ? "\nBefore a merge, run each shard of an earlier job again with --fresh, or move it away.\n"
              : "");
}

/// Many at a time, since each may watch another machine's claim for seconds.
Json statuses_of(const std::vector<Path>& directories) {
  constexpr std::size_t at_once = 64;
  Json statuses = Json::array();
  for (std::size_t first = 0; first < directories.size(); first += at_once) {
    std::vector<std::future<Json>> batch;
    for (std::size_t index = first; index < std::min(first + at_once, directories.size()); ++index) {
      batch.push_back(std::async(std::launch::async, status_of, directories[index]));
    }
    for (std::future<Json>& status : batch) statuses.push_back(status.get());
  }
  return statuses;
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

std::string describe(const Path& directory, bool as_json, const std::vector<JobType>& jobs,
                     const std::string& program) {
  const Json shards = statuses_of(shard_directories(directory));
  if (shards.empty()) return as_json ? file_text(status_of(directory)) : format_status(status_of(directory));
  if (!has_checkpoint(directory))
    return as_json ? file_text(status_of_shards(shards)) : format_shards(shards, jobs);

  Json own = status_of(directory);
  if (const Json& newest = newest_of(shards);
      is_same_job(newest.at("job"), own.at("job"), jobs) || saved_at(newest) < saved_at(own)) {
    own["shards"] = shards;
    return as_json ? file_text(own) : format_status(own) + "\n" + format_shards(shards, jobs);
  }
  Json status = status_of_shards(shards);
  status["earlier_run"] = own;
  if (as_json) return file_text(status);
  return format_shards(shards, jobs) +
         printable(fmt::format("\nThe results in {0} itself are those of an earlier job. To put these shards "
                               "in their place:\n{1} merge {0} --out {0} --fresh\n",
                               shell_word(directory.string()), shell_word(program)),
                   "\n");
}

}  // namespace

void status_command(const Context& context) {
  Options::Given given = context.line.given;
  const bool as_json = take_run_options(given).json;
  print(as_user_input([&] {
    return describe(context.line.directories.front(), as_json, context.jobs, context.invocation.program);
  }));
}

}  // namespace furrow
