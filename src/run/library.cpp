// furrow/run.hpp: each call gets a cluster, and gives its failure the public type.
#include "base/default_arithmetic.hpp"
#include "report/results_csv.hpp"
#include "run/calls.hpp"
#include "store/run_files.hpp"

namespace furrow {
namespace {

template <class Call>
auto alone(const Request& request, const Call& call) {
  if (request.communicator) throw InputError("one process makes this call, with no communicator");
  return with_cluster(request, {},
                      [&](Context& context) { return as_user_input([&] { return call(context); }); });
}

}  // namespace

const Value& Outcome::at(std::string_view name) const {
  std::string names;
  for (const auto& [known, value] : result) {
    if (known == name) return value;
    names += (names.empty() ? "" : ", ") + known;
  }
  throw InputError(fmt::format("the result has no {}; it has {}", name, names.empty() ? "nothing" : names));
}

void Outcome::refuse_type(std::string_view name) const {
  throw InputError(
      fmt::format("the result's {} is \"{}\", which that type cannot hold", name, text_of(at(name))));
}

Outcome run(const JobType& job, const Request& request) {
  return with_cluster(request, request.communicator,
                      [&](Context& context) { return run_request(context, {job}, {}); });
}

Outcome resume(const std::vector<JobType>& jobs, const std::string& directory, const Request& request) {
  return with_cluster(request, request.communicator,
                      [&](Context& context) { return run_request(context, jobs, directory); });
}

std::vector<std::string> split(const std::vector<JobType>& jobs, const std::string& directory, u64 count,
                               const Request& request) {
  return alone(request, [&](Context& context) { return split_run(context, jobs, directory, count); });
}

Outcome merge(const std::vector<JobType>& jobs, const std::vector<std::string>& directories,
              const Request& request) {
  return alone(request, [&](Context& context) { return merge_runs(context, jobs, directories); });
}

std::string status(const std::vector<JobType>& jobs, const std::string& directory) {
  const DefaultArithmetic arithmetic;
  return file_text(as_user_input([&] { return status_of_directory(jobs, directory); }));
}

std::string report(const std::vector<JobType>& jobs, const std::string& directory, const Request& request) {
  alone(request, [&](Context& context) { redraw_report(context, jobs, directory); });
  return Path(directory) / report_name;
}

}  // namespace furrow
