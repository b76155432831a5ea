#include "run/report_file.hpp"

#include "report/gnuplot.hpp"
#include "report/html.hpp"
#include "run/outputs.hpp"

namespace furrow {
namespace {

constexpr std::size_t most_report_rows = 200;

Table table_of_results(std::vector<std::string> columns, std::vector<std::vector<Value>> rows) {
  if (rows.size() <= most_report_rows) return {"Results", std::move(columns), std::move(rows)};
  rows.resize(most_report_rows);
  return {fmt::format("The first {} results", most_report_rows), std::move(columns), std::move(rows)};
}

std::string script_name(std::string title) {
  std::replace_if(
      title.begin(), title.end(), [](unsigned char c) { return std::isalnum(c) == 0; }, '-');
  title.erase(std::unique(title.begin(), title.end(), [](char a, char b) { return a == '-' && b == '-'; }),
              title.end());
  return fmt::format("{}/{:.100}.gp", plots_name, title);
}

}  // namespace

std::vector<Exhibit> exhibits_of(const Job& job, const Totals& totals) {
  std::vector<Exhibit> exhibits = job.exhibits(totals);
  const auto has_results = [](const Exhibit& exhibit) {
    const auto* table = std::get_if<Table>(&exhibit);
    return table != nullptr && table->replaces_results;
  };
  if (std::ranges::any_of(exhibits, has_results)) return exhibits;
  exhibits.emplace_back(table_of_results(job.columns(), first_rows_of(job, totals, most_report_rows + 1)));
  return exhibits;
}

void write_report(RunDirectory& directory, std::vector<Exhibit> exhibits, const Json& summary,
                  const Json& config) {
  for (const Exhibit& exhibit : exhibits) {
    const auto* plot = std::get_if<Plot>(&exhibit);
    if (plot == nullptr || !plot->keep_script) continue;
    directory.write(script_name(plot->title), gnuplot_script(*plot));
  }
  directory.write(report_name, report_page(summary, config, std::move(exhibits), directory.log()));
}

void write_plain_report(RunDirectory& directory, const Json& summary, const Json& config) {
  Results results = stored_results(directory.path(), {.most_rows = most_report_rows + 1});
  write_report(directory, {table_of_results(std::move(results.columns), std::move(results.rows))}, summary,
               config);
}

}  // namespace furrow
