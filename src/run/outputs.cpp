#include "run/outputs.hpp"

#include <spdlog/fmt/fmt.h>

#include "furrow/parallel.hpp"
#include "report/gnuplot.hpp"
#include "report/html.hpp"
#include "report/results_csv.hpp"
#include "run/clock.hpp"

namespace furrow {
namespace {

constexpr std::size_t most_report_rows = 200;
/// So many are written however long they take, so that a small job's files never depend on the machine's
/// load.
constexpr u64 certain_rows = 4096;

/// Job::tabulate has no other way to end early.
struct EnoughRows {};

/// `tabulate` gives the rows.
void fill(Table& table, const std::function<void(const RowWriter&)>& tabulate) {
  try {
    tabulate([&](const std::vector<Value>& row) {
      if (row.empty()) return;
      if (table.rows.size() == most_report_rows) throw EnoughRows();
      table.rows.push_back(row);
    });
  } catch (const EnoughRows&) {
    table.title = fmt::format("The first {} results", most_report_rows);
  }
}

/// Makes the lines on all cores.
void write_groups(const Job& job, const Totals& totals, const TextWriter& write, Preview& preview,
                  const std::function<void()>& after_rows) {
  const auto make_lines = [&](u64 begin, u64 end) -> InOrder {
    std::string lines;
    u64 rows = 0;
    std::vector<std::vector<Value>> first_rows;
    for (u64 group = begin; group < end; ++group) {
      std::vector<Value> row = job.row(totals, group);
      if (row.empty()) continue;
      append_csv_line(lines, row);
      if (++rows <= preview_rows) first_rows.push_back(std::move(row));
    }
    return [&, rows, lines = std::move(lines), first_rows = std::move(first_rows)] {
      write(lines);
      for (const std::vector<Value>& row : first_rows) preview.add(row);
      preview.total_rows += rows - first_rows.size();
      after_rows();
    };
  };
  for_each_block_in_order(totals.groups(), make_lines);
}

std::string script_name(std::string title) {
  std::replace_if(
      title.begin(), title.end(), [](unsigned char c) { return std::isalnum(c) == 0; }, '-');
  title.erase(std::unique(title.begin(), title.end(), [](char a, char b) { return a == '-' && b == '-'; }),
              title.end());
  return fmt::format("{}/{:.100}.gp", plots_name, title);
}

}  // namespace

std::optional<Preview> write_results(RunDirectory& directory, RunDirectory::Batch& batch, const Job& job,
                                     const Shape& shape, const Totals& totals, bool whole, double patience) {
  const Clock::time_point start = Clock::now();
  const auto name_of = [&](std::string_view name) { return whole ? std::string(name) : partial_name(name); };
  const auto is_kept = [&](std::string_view name) {
    return whole && std::filesystem::exists(directory.path() / name);
  };
  const auto open = [&](std::string_view name) -> TextWriter {
    if (is_kept(name)) return [](std::string_view /*text*/) {};
    return [&file = directory.add_to(batch, name_of(name))](std::string_view text) { file.write(text); };
  };

  Preview preview{.file = directory.path() / name_of(results_name)};
  const TextWriter write = open(results_name);
  const auto check_patience = [&] {
    if (preview.total_rows > certain_rows && seconds_since(start) > patience) throw EnoughRows();
  };
  std::string line;
  const RowWriter write_row = [&](const std::vector<Value>& row) {
    if (row.empty()) return;
    line.clear();
    append_csv_line(line, row);
    write(line);
    preview.add(row);
    check_patience();
  };
  try {
    const std::vector<std::string> columns = job.columns();
    write_row({columns.begin(), columns.end()});
    if (shape.groups_are_rows) {
      write_groups(job, totals, write, preview, check_patience);
    } else {
      job.tabulate(totals, write_row);
    }
  } catch (const EnoughRows&) {
    batch.pop_back();
    return std::nullopt;
  }
  for (const std::string& own : shape.files) {
    if (!is_kept(own)) job.write_file(own, totals, open(own));
  }
  preview.display = job.display(totals);
  return preview;
}

std::vector<Exhibit> exhibits_of(const Job& job, const Totals& totals) {
  std::vector<Exhibit> exhibits = job.exhibits(totals);
  const auto has_results = [](const Exhibit& exhibit) {
    const auto* table = std::get_if<Table>(&exhibit);
    return table != nullptr && table->replaces_results;
  };
  if (std::ranges::any_of(exhibits, has_results)) return exhibits;
  Table results{"Results", job.columns()};
  fill(results, [&](const RowWriter& write) { job.tabulate(totals, write); });
  exhibits.emplace_back(std::move(results));
  return exhibits;
}

void write_report(RunDirectory& directory, std::vector<Exhibit> exhibits, const Json& summary,
                  const Json& config) {
  for (const Exhibit& exhibit : exhibits) {
    const auto* plot = std::get_if<Plot>(&exhibit);
    if (plot == nullptr || !plot->keep_script) continue;
    directory.write(script_name(plot->title), gnuplot_script(*plot));
  }
  directory.write(report_name, report_page(summary, config, std::move(exhibits)));
}

void write_plain_report(RunDirectory& directory, const Json& summary, const Json& config) {
  const Path path = results_path(directory.path());
  const std::string text = std::filesystem::exists(path) ? read_file(path) : "";
  Table results{"Results", {}};
  fill(results, [&](const RowWriter& write) {
    read_results(text, [&](const std::vector<Value>& row) {
      if (!results.columns.empty()) return write(row);
      for (const Value& header : row) results.columns.push_back(text_of(header));
    });
  });
  directory.write(report_name, report_page(summary, config, {std::move(results)}));
}

}  // namespace furrow
