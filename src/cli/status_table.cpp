#include "cli/status_table.hpp"

#include <spdlog/fmt/fmt.h>

#include "report/console.hpp"
#include "store/file.hpp"

namespace furrow {
namespace {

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

std::string format_shards(const Json& shards) {
  bool is_mixed = false;
  const bool are_parts = shards.front().at("run").contains("part");
  const char* mark = are_parts ? " (differs)" : " (an earlier job)";
  TextRows rows = {{are_parts ? "part" : "shard", "status", "done", "rate", "time left", "result", "writer"}};
  for (const Json& shard : shards) {
    const Json& run = shard.at("run");
    const bool is_current = !shard.contains("of_earlier_job");
    is_mixed = is_mixed || !is_current;
    rows.push_back({Path(run.at("directory").get<std::string>()).filename(),
                    text_in(shard.at("status")) + (is_current ? "" : mark),
                    run.at("share_done").is_null() ? "" : format_percent(run.at("share_done")),
                    run.contains("rate") && run.contains("items")
                        ? format_rate(run.at("rate"), text_in(run.at("items")))
                        : "",
                    run.contains("seconds_left") ? format_duration(run.at("seconds_left")) : "",
                    headline_of(shard.at("result")), describe_writer(shard)});
  }
  if (!is_mixed) return format_table(rows);
  return format_table(rows) +
         (are_parts
              ? "\nThe marked parts are of another job than the one saved last. `merge` says how they "
                "differ.\n"
              : "\nBefore a merge, run each shard of an earlier job again with --fresh, or move it away.\n");
}

}  // namespace

std::string status_table(const Json& status, const std::string& program) {
  if (!status.contains("shards")) return format_status(status);
  std::string shards = format_shards(status.at("shards"));
  if (status.contains("run")) return format_status(status) + "\n" + shards;
  if (!status.contains("earlier_run")) return shards;
  return shards +
         printable(fmt::format("\nThe results in {0} itself are those of an earlier job. To put these shards "
                               "in their place:\n{1} merge {0} --out {0} --fresh\n",
                               shell_word(text_in(status.at("earlier_run").at("run").at("directory"))),
                               shell_word(program)),
                   "\n");
}

}  // namespace furrow
