#include "report/console.hpp"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <system_error>

#include "report/format.hpp"
#include "report/results_csv.hpp"

namespace furrow {
namespace {

constexpr int preview_digits = 8;

std::size_t characters_in(const std::string& text) {
  return static_cast<std::size_t>(
      std::count_if(text.begin(), text.end(), [](char c) { return (c & 0xc0) != 0x80; }));
}

}  // namespace

std::string format_table(const TextRows& rows) {
  std::vector<std::size_t> widths;
  for (const std::vector<std::string>& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t column = 0; column < row.size(); ++column)
      widths[column] = std::max(widths[column], characters_in(row[column]));
  }
  std::string text;
  for (const std::vector<std::string>& row : rows) {
    std::string line;
    for (std::size_t column = 0; column < row.size(); ++column) {
      line += printable(row[column]) + std::string(widths[column] - characters_in(row[column]) + 2, ' ');
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

void Preview::add(const std::vector<Value>& row) {
  if (!rows.empty() && ++total_rows > preview_rows) return;
  std::vector<std::string>& cells = rows.emplace_back();
  for (const Value& value : row) cells.push_back(text_of(value, preview_digits));
}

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
  rows.push_back({"directory", text_in(run.at("directory"))});
  return rows;
}

std::string format_summary(const Json& summary, const Preview& preview) {
  const Json& run = summary.at("run");
  std::string text =
      fmt::format("{}: {}", text_in(summary.at("job").at("name")), text_in(summary.at("status")));
  if (run.contains("shard")) text += fmt::format(" (shard {})", text_in(run.at("shard")));
  if (run.at("reused")) text += " (a stored result; --fresh computes it again)";
  text += "\n\n";
  if (preview.display && preview.display->alone) return preview.display->text;
  if (preview.display) {
    text += preview.display->text + '\n';
  } else if (preview.total_rows > 0) {
    text += format_table(preview.rows);
    if (preview.total_rows > preview_rows)
      text +=
          fmt::format("... and {} more in {}\n", preview.total_rows - preview_rows, printable(preview.file));
    text += '\n';
  }
  return text + format_table(describe_run(summary));
}

void print(const std::string& text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write to stdout");
  }
}

}  // namespace furrow
