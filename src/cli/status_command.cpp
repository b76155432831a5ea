#include <spdlog/fmt/fmt.h>

#include <future>

#include "cli/commands.hpp"
#include "report/console.hpp"
#include "report/format.hpp"
#include "store/run_directory.hpp"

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

std::string format_shards(const Json& shards) {
  TextRows rows = {{"shard", "status", "done", "rate", "time left", "matches", "writer"}};
  for (const Json& shard : shards) {
    const Json& run = shard.at("run");
    rows.push_back({Path(run.at("directory").get<std::string>()).filename(), text_in(shard.at("status")),
                    run.at("share_done").is_null() ? "" : format_percent(run.at("share_done")),
                    run.contains("rate") && run.contains("items")
                        ? format_rate(run.at("rate"), text_in(run.at("items")))
                        : "",
                    run.contains("seconds_left") ? format_duration(run.at("seconds_left")) : "",
                    shard.at("result").contains("matches") ? text_in(shard.at("result").at("matches")) : "",
                    describe_writer(shard)});
  }
  return format_table(rows);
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

}  // namespace

void status_command(const Context& context) {
  const Path directory = context.line.directories.front();
  Options::Given given = context.line.given;
  const bool as_json = take_run_options(given).json;
  print(as_user_input([&] {
    const std::vector<Path> shards = shard_directories(directory);
    if (has_checkpoint(directory) || shards.empty()) {
      const Json status = status_of(directory);
      return as_json ? file_text(status) : format_status(status);
    }
    const Json statuses = statuses_of(shards);
    const bool alive = std::any_of(statuses.begin(), statuses.end(),
                                   [](const Json& shard) { return shard.at("writer").at("alive"); });
    if (!as_json) return format_shards(statuses);
    return file_text({{"schema", 1},
                      {"job", statuses.front().at("job")},
                      {"status", alive ? "running" : "stopped"},
                      {"writer", {{"alive", alive}}},
                      {"shards", statuses}});
  }));
}

}  // namespace furrow
