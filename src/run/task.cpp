#include "run/task.hpp"

#include <spdlog/fmt/fmt.h>

#include <boost/algorithm/string/join.hpp>
#include <numeric>

#include "furrow/hash.hpp"
#include "run/probe.hpp"
#include "run/sources.hpp"
#include "store/run_files.hpp"

namespace furrow {
namespace {

/// An option that the job has not parsed may still count, through Options::has or a file's bytes.
void keep_unread(Options& options, const Options::Given& given, const Options::Files& files) {
  for (const auto& [name, values] : given) {
    const Option& option = options.declaration(name);
    if (option.role != Option::Role::defining || options.resolved().contains(name)) continue;
    if (option.kind == Option::Kind::value) options.text(name);
    if (option.kind == Option::Kind::flag) options.flag(name);
    if (option.kind == Option::Kind::list) options.list(name);
    if (option.kind == Option::Kind::file && !options.input_hashes().contains(name))
      options.set_input_hash(name, Hash().add(files.at(name).bytes).value());
  }
}

/// Makes the job, which resolves its options, and writes them into the definition.
Shape define(Task& task, const JobType& type, const Options::Given& given, const Options::Files& files,
             Shard shard) {
  Options options(type.options, given, files);
  task.job = type.create(options);
  keep_unread(options, given, files);
  Shape shape = task.job->shape();
  const u64 units = std::accumulate(shape.group_units.begin(), shape.group_units.end(), u64{0});

  Json defining = Json::object();
  Json config = {{"job", type.name}};
  for (const auto& [name, value] : options.resolved()) {
    config[name] = json_of(value);
    if (options.declaration(name).role == Option::Role::defining) defining[name] = json_of(value);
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
                     .shard = shard,
                     .sources = program_sources(),
                     .basis = task.job->basis()};
  if (!task.definition.sources.is_null())
    task.definition.job["sources"] = hash_of_sources(task.definition.sources);
  return shape;
}

}  // namespace

Task::Task(const JobType& type, const Options::Given& given, const Options::Files& files, Shard shard)
    : layout(define(*this, type, given, files, shard)), older_versions(type.older_versions) {}

void Task::survey(std::size_t devices) {
  Shape shape = job->shape();
  shape.group_units.resize(devices, shape.group_units.front());
  if (!shape.group_words.empty()) shape.group_words.resize(devices, shape.group_words.front());
  shape.items *= static_cast<double>(devices);
  layout = Layout(std::move(shape));
}

std::string fingerprint_of(const Json& job) {
  return fmt::format("{:012x}", Hash().add(job.dump()).value() >> 16);
}

std::string describe_difference(const Definition& stored, const Definition& asked) {
  const Json& there = stored.job;
  const Json& here = asked.job;
  std::vector<std::string> differences;
  const auto compare = [&](const std::string& what, const Json& a, const Json& b) {
    const auto show = [](const Json& value) { return value.is_null() ? "not given" : text_in(value); };
    if (a != b)
      differences.push_back(fmt::format("{} is {:.80} there and {:.80} here", what, show(a), show(b)));
  };
  compare("the job", there.at("name"), here.at("name"));
  if (!differences.empty()) return differences.front();
  if (there.contains("sources") != here.contains("sources")) {
    differences.emplace_back("the program's sources or its version have changed");
  } else {
    compare("the job's version", there.at("version"), here.at("version"));
    if (there.value("sources", "") != here.value("sources", ""))
      differences.push_back(describe_edits(stored.sources, asked.sources));
  }

  for (const auto& [section, label] :
       {std::pair("options", ""), std::pair("inputs", "the content hash of ")}) {
    Json either = there.at(section);
    either.update(here.at(section));
    for (const auto& item : either.items()) {
      // Options::array hashes what is no option.
      compare(fmt::format("{}{}{}", label, item.key().starts_with("options.") ? "" : "--", item.key()),
              there.at(section).value(item.key(), Json()), here.at(section).value(item.key(), Json()));
    }
  }
  // Only a program that has changed without a new version gets this far.
  if (differences.empty()) compare("the number of units", there.value("units", Json()), here.at("units"));
  if (differences.empty() && stored.basis != asked.basis)
    return fmt::format("its first sample has another value now. {}", likely_causes);
  return boost::join(differences, "; ");
}

}  // namespace furrow
