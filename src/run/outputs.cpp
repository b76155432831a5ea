#include "run/outputs.hpp"

#include <spdlog/fmt/fmt.h>

#include "report/gnuplot.hpp"
#include "report/html.hpp"
#include "report/results_csv.hpp"

namespace furrow {
namespace {

constexpr std::size_t most_report_rows = 200;

/// Job::tabulate has no other way to end early.
struct EnoughRows {};

Table first_results(const Job& job, const Totals& totals) {
  Table table{"Results", job.columns()};
  try {
    job.tabulate(totals, [&](const std::vector<Value>& row) {
      if (table.rows.size() == most_report_rows) throw EnoughRows();
      table.rows.push_back(row);
    });
  } catch (const EnoughRows&) {
    table.title = fmt::format("The first {} results", most_report_rows);
  }
  return table;
}

std::string script_name(std::string title) {
  std::replace_if(
      title.begin(), title.end(), [](unsigned char c) { return std::isalnum(c) == 0; }, '-');
  title.erase(std::unique(title.begin(), title.end(), [](char a, char b) { return a == '-' && b == '-'; }),
              title.end());
  return fmt::format("{}/{:.100}.gp", plots_name, title);
}

}  // namespace

Preview write_results(RunDirectory& directory, const Job& job, const Shape& shape, const Totals& totals,
                      bool whole) {
  const std::string_view name = whole ? results_name : partial_results_name;
  const std::vector<std::string> columns = job.columns();
  Preview preview{.rows = {columns}, .file = directory.path() / name, .display = job.display(totals)};
  directory.write(name, [&](Replacement& file) {
    file.write(csv_line({columns.begin(), columns.end()}));
    job.tabulate(totals, [&](const std::vector<Value>& row) {
      file.write(csv_line(row));
      preview.add(row);
    });
  });
  directory.remove(whole ? partial_results_name : results_name);
  for (const std::string& own : shape.files) {
    directory.write(own, [&](Replacement& file) {
      job.write_file(own, totals, [&](std::string_view text) { file.write(text); });
    });
  }
  return preview;
}

void write_report(RunDirectory& directory, const Job& job, const Totals& totals, const Json& summary,
                  const Json& config) {
  std::vector<Exhibit> exhibits = job.exhibits(totals);
  for (const Exhibit& exhibit : exhibits) {
    const auto* plot = std::get_if<Plot>(&exhibit);
    if (plot == nullptr || !plot->keep_script) continue;
    directory.write(script_name(plot->title), [&](Replacement& file) { file.write(gnuplot_script(*plot)); });
  }
  exhibits.emplace_back(first_results(job, totals));
  const std::string page = report_page(summary, config, std::move(exhibits));
  directory.write(report_name, [&](Replacement& file) { file.write(page); });
}

}  // namespace furrow
