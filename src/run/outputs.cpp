#include "run/outputs.hpp"

#include "base/clock.hpp"
#include "furrow/parallel.hpp"
#include "report/results_csv.hpp"

namespace furrow {
namespace {

/// So many are written however long they take, so that a small job's files never depend on the machine's
/// load.
constexpr u64 certain_rows = 4096;

/// Job::tabulate has no other way to end early.
struct EnoughRows {};

/// Makes the lines on all cores.
void write_groups(const Job& job, const Totals& totals, const TextWriter& write, Results& results,
                  const std::function<void()>& after_rows) {
  const auto make_lines = [&](u64 begin, u64 end) -> InOrder {
    std::string lines;
    u64 rows = 0;
    std::vector<std::vector<Value>> first_rows;
    for (u64 group = begin; group < end; ++group) {
      std::vector<Value> row = job.row(totals, group);
      if (row.empty()) continue;
      if (write) append_csv_line(lines, row);
      if (++rows <= results.most_rows) first_rows.push_back(std::move(row));
    }
    return [&, rows, lines = std::move(lines), first_rows = std::move(first_rows)] {
      if (write) write(lines);
      for (const std::vector<Value>& row : first_rows) results.add(row);
      results.total_rows += rows - first_rows.size();
      after_rows();
    };
  };
  for_each_block_in_order(totals.groups(), make_lines);
}

}  // namespace

bool make_results(const Task& task, const Totals& totals, const FileOpener& open, Results& results,
                  double patience) {
  const Clock::time_point start = Clock::now();
  const Job& job = *task.job;
  const TextWriter write = open(results_name);
  const auto check_patience = [&] {
    if (results.total_rows > certain_rows && seconds_since(start) > patience) throw EnoughRows();
  };
  std::string line;
  const auto write_line = [&](const std::vector<Value>& row) {
    if (!write) return;
    line.clear();
    append_csv_line(line, row);
    write(line);
  };
  results.columns = job.columns();
  write_line({results.columns.begin(), results.columns.end()});
  try {
    if (task.layout.shape().groups_are_rows) {
      write_groups(job, totals, write, results, check_patience);
    } else {
      job.tabulate(totals, [&](const std::vector<Value>& row) {
        if (row.empty()) return;
        write_line(row);
        results.add(row);
        check_patience();
      });
    }
  } catch (const EnoughRows&) {
    results = {};
    return false;
  }
  for (const std::string& name : task.layout.shape().files) {
    if (const TextWriter own = open(name)) job.write_file(name, totals, own);
  }
  results.display = job.display(totals);
  return true;
}

bool write_results(RunDirectory& directory, RunDirectory::Batch& batch, const Task& task,
                   const Totals& totals, bool whole, Results& results, double patience) {
  const auto name_of = [&](std::string_view name) { return whole ? std::string(name) : partial_name(name); };
  const FileOpener open = [&](std::string_view name) -> TextWriter {
    if (whole && std::filesystem::exists(directory.path() / name)) return {};
    return [&file = directory.add_to(batch, name_of(name))](std::string_view text) { file.write(text); };
  };
  results.file = directory.path() / name_of(results_name);
  if (make_results(task, totals, open, results, patience)) return true;
  batch.pop_back();
  return false;
}

std::vector<std::vector<Value>> first_rows_of(const Job& job, const Totals& totals, u64 most) {
  std::vector<std::vector<Value>> rows;
  try {
    job.tabulate(totals, [&](const std::vector<Value>& row) {
      if (rows.size() == most) throw EnoughRows();
      if (!row.empty()) rows.push_back(row);
    });
  } catch (const EnoughRows&) {  // NOLINT(bugprone-empty-catch)
  }
  return rows;
}

Results stored_results(const Path& directory, Results results) {
  results.file = results_path(directory);
  read_results(std::filesystem::exists(results.file) ? read_file(results.file) : "",
               [&](const std::vector<Value>& row) {
                 if (!results.columns.empty()) return results.add(row);
                 for (const Value& header : row) results.columns.push_back(text_of(header));
               });
  return results;
}

}  // namespace furrow
