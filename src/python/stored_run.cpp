#include "python/stored_run.hpp"

#include "report/results_csv.hpp"
#include "run/calls.hpp"
#include "store/run_files.hpp"

namespace furrow::binding {
namespace {

std::map<std::string, std::string> files_named_in(const Json& summary, const Path& directory) {
  std::vector<std::string> names = {std::string(results_name)};
  for (const Json& name : summary.value("run", Json::object()).value("files", Json::array()))
    names.push_back(Path(text_in(name)).filename());
  std::map<std::string, std::string> files;
  for (const std::string& name : names) {
    for (const Path& path : {directory / name, directory / partial_name(name)}) {
      if (!files.contains(name) && std::filesystem::is_regular_file(path)) files[name] = read_file(path);
    }
  }
  return files;
}

}  // namespace

StoredRun read_stored_run(const std::string& directory) {
  return as_user_input([&] {
    const Json status = status_of_directory({}, directory);
    return StoredRun{file_text(status), files_named_in(status, directory)};
  });
}

StoredRun stored_run_of(const Outcome& outcome) {
  if (!outcome.directory.empty())
    return {outcome.summary, files_named_in(Json::parse(outcome.summary), outcome.directory)};
  StoredRun run{outcome.summary, outcome.files};
  std::string& results = run.files[std::string(results_name)];
  append_csv_line(results, {outcome.columns.begin(), outcome.columns.end()});
  for (const std::vector<Value>& row : outcome.rows) append_csv_line(results, row);
  return run;
}

}  // namespace furrow::binding
