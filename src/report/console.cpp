#include "report/console.hpp"

#include <spdlog/fmt/fmt.h>

#include "base/format.hpp"
#include "report/results_csv.hpp"

namespace furrow {
namespace {

constexpr int preview_digits = 8;

std::string format_rows(const Results& results) {
  TextRows rows = {results.columns};
  for (const std::vector<Value>& row :
       std::span(results.rows).first(lesser(results.rows.size(), preview_rows))) {
    std::vector<std::string>& cells = rows.emplace_back();
    for (const Value& value : row) cells.push_back(text_of(value, preview_digits));
  }
  if (results.total_rows <= preview_rows) return format_table(rows);
  return format_table(rows) + fmt::format("... and {} more{}\n", results.total_rows - preview_rows,
                                          results.file.empty() ? "" : " in " + printable(results.file));
}

}  // namespace

TextRows describe_run(const Json& summary) {
  const Json& run = summary.at("run");
  TextRows rows;
  if (summary.at("result").is_object()) {
    for (const auto& [name, value] : summary.at("result").items()) {
      if (value.is_null() || value.is_structured()) continue;
      rows.push_back(
          {name, value.is_number_float() ? text_of(value.get<double>(), preview_digits) : text_in(value)});
    }
  }
  if (!run.at("share_done").is_null() && (summary.at("status") != "complete" || summary.contains("writer"))) {
    rows.push_back({"done", fmt::format("{} ({} of {} units)", format_percent(run.at("share_done")),
                                        text_in(run.at("units_done")), text_in(run.at("units_total")))});
  }
  rows.push_back({"compute time", format_duration(run.at("compute_seconds"))});
  if (run.contains("rate") && run.contains("items")) {
    rows.push_back({"rate", fmt::format("{} on {}", format_rate(run.at("rate"), text_in(run.at("items"))),
                                        text_in(run.at("devices")))});
  }
  if (run.contains("seconds_left")) rows.push_back({"time left", format_duration(run.at("seconds_left"))});
  if (run.contains("projection")) {
    rows.push_back({"projected", fmt::format("{} for {}", format_duration(run.at("projection").at("seconds")),
                                             text_in(run.at("projection").at("work")))});
  }
  if (run.contains("error")) rows.push_back({"error", text_in(run.at("error"))});
  if (run.contains("directory")) rows.push_back({"directory", text_in(run.at("directory"))});
  return rows;
}

std::string format_summary(const Json& summary, const Results& results) {
  const Json& run = summary.at("run");
  std::string text =
      fmt::format("{}: {}", text_in(summary.at("job").at("name")), text_in(summary.at("status")));
  for (const char* kind : {"shard", "part"}) {
    if (run.contains(kind)) text += fmt::format(" ({} {})", kind, text_in(run.at(kind)));
  }
  if (run.at("reused")) text += " (a stored result; --fresh computes it again)";
  text += "\n\n";
  if (results.display && results.display->alone) return results.display->text;
  if (results.display) {
    text += results.display->text + '\n';
  } else if (results.total_rows > 0) {
    text += format_rows(results) + '\n';
  }
  return text + format_table(describe_run(summary));
}

}  // namespace furrow
