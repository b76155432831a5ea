#include "run/task.hpp"

#include <spdlog/fmt/fmt.h>

#include <numeric>
#include <set>

#include "furrow/hash.hpp"
#include "run/config.hpp"
#include "run/older_version.hpp"
#include "run/segmented_job.hpp"
#include "run/sources.hpp"
#include "store/run_files.hpp"

namespace furrow {
namespace {

bool is_defining(const Option& option) {
  return option.role == Option::Role::defining || option.role == Option::Role::size;
}

/// An option that the job has not parsed may still count, through Options::has or a file's bytes.
void keep_unread(Options& options, const Options::Given& given, const Options::Files& files) {
  for (const auto& [name, values] : given) {
    const Option& option = options.declaration(name);
    if (!is_defining(option) || options.resolved().contains(name)) continue;
    if (option.kind == Option::Kind::value) options.text(name);
    if (option.kind == Option::Kind::flag) options.flag(name);
    if (option.kind == Option::Kind::list) options.list(name);
    if (option.kind == Option::Kind::file && !options.input_hashes().contains(name))
      options.set_input_hash(name, Hash().add(files.at(name).bytes).value());
  }
}

/// Makes the job, which resolves its options, and writes them into the definition.
Shape define(Task& task, const Options::Given& given) {
  const JobType& type = task.type;
  const Options::Files& files = *task.files;
  Options options(type.options, given, files);
  task.job = task.plain = type.create(options);
  keep_unread(options, given, files);
  Shape shape = task.job->shape();
  const u64 units = std::accumulate(shape.group_units.begin(), shape.group_units.end(), u64{0});

  Json defining = Json::object();
  Json config = {{"job", type.name}};
  for (const auto& [name, value] : options.resolved()) {
    config[name] = json_of(value);
    if (is_defining(options.declaration(name))) defining[name] = json_of(value);
  }
  for (const auto& [name, file] : files) {
    const Option& option = options.declaration(name);
    if (option.role == Option::Role::shorthand) continue;
    config[name] =
        option.copied ? stored_input_path(name, file.name) : std::filesystem::absolute(file.name).string();
  }
  Json inputs = Json::object();
  for (const auto& [name, hash] : options.input_hashes()) inputs[name] = fmt::format("{:016x}", hash);

  task.definition = {.job = {{"name", type.name},
                             {"version", type.version},
                             {"options", defining},
                             {"inputs", inputs},
                             {"units", json_of(units)}},
                     .config = config,
                     .sources = program_sources(),
                     .basis = task.job->basis(),
                     .units = units};
  if (type.form_version != 1) task.definition.job["form"] = type.form_version;
  if (!task.definition.sources.is_null())
    task.definition.job["sources"] = hash_of_sources(task.definition.sources);
  return shape;
}

}  // namespace

std::set<std::string> size_names(const JobType& type) {
  std::set<std::string> names;
  for (const Option& option : type.options) {
    if (option.role != Option::Role::size) continue;
    names.insert(option.name);
    names.insert(option.excludes.begin(), option.excludes.end());
  }
  return names;
}

Task::Task(const JobType& of_type, const Options::Given& given, std::shared_ptr<Options::Files> inputs)
    : type(of_type), files(std::move(inputs)), layout(define(*this, given)) {}

void Task::take_scope(std::optional<RangeSet> scope) {
  if (scope && !scope->empty() &&
      (scope->ranges().back().end > layout.units() || layout.parts_of(*scope, 1).front() != *scope))
    throw Misfit();
  definition.scope = std::move(scope);
}

void Task::copy_every_input() {
  for (const auto& [option, file] : *files) {
    if (definition.config.contains(option)) definition.config[option] = stored_input_path(option, file.name);
  }
}

Json Task::size_in(const Json& options) const {
  Json size = Json::object();
  for (const std::string& name : size_names(type)) {
    if (options.contains(name)) size[name] = options.at(name);
  }
  return size;
}

Json Task::with_size(Json options, const Json& size) const {
  for (const std::string& name : size_names(type)) {
    if (!size.contains(name)) options.erase(name);
  }
  options.update(size);
  return options;
}

std::shared_ptr<Task> Task::at_size(const Json& size) const {
  auto other = std::make_shared<Task>(
      type, options_in(with_size(definition.config, size), type.name, type.options, "the stored run", {}),
      files);
  other->definition.shard = definition.shard;
  return other;
}

void Task::lay_out(const Json& segments) {
  if (segments == definition.segments) return;
  if (segments.size() > most_segments) {
    throw InputError(fmt::format("a run can grow by {} pieces at most; start this size with another --out",
                                 most_segments));
  }
  std::vector<std::shared_ptr<const Job>> jobs;
  for (const Json& size : segments) jobs.push_back(at_size(size)->plain);
  job = jobs.empty() ? plain : segmented_job(plain, std::move(jobs));
  layout = Layout(job->shape());
  definition.segments = segments;
  definition.units = layout.units();
}

void Task::lay_out_survey(std::size_t devices) {
  Shape shape = job->shape();
  shape.group_units.resize(devices, shape.group_units.front());
  if (!shape.group_words.empty()) shape.group_words.resize(devices, shape.group_words.front());
  shape.items *= static_cast<double>(devices);
  layout = Layout(std::move(shape));
  definition.units = layout.units();
}

std::shared_ptr<Task> stored_task(const std::vector<JobType>& jobs, const Path& directory,
                                  const Definition& stored) {
  const JobType& type = job_of(stored.config, jobs, directory);
  const Options::Given given =
      stored_options(named_options(stored, type.older_versions), type, directory, stored.shard.is_part);
  auto task = std::make_shared<Task>(type, given, std::make_shared<Options::Files>(read_inputs(given, type)));
  task->definition.shard = stored.shard;
  if (stored.job == task->definition.job) {
    task->lay_out(stored.segments);
    task->take_scope(stored.scope);
  }
  return task;
}

}  // namespace furrow
