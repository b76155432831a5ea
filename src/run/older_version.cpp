#include "run/older_version.hpp"

#include <spdlog/fmt/fmt.h>

#include <boost/algorithm/string/join.hpp>
#include <map>

namespace furrow {
namespace {

/// The job's own, and its form's.
std::pair<Json, Json> versions_of(const Json& job) { return {job.at("version"), job.value("form", Json(1))}; }

const OlderVersion* version_of(const Json& job, const OlderVersions& older) {
  const auto found = std::ranges::find_if(older, [&](const OlderVersion& each) {
    return versions_of(job) == std::pair<Json, Json>(each.version, each.form_version);
  });
  return found == older.end() ? nullptr : &*found;
}

void erase_defaults(Json& options, const OlderVersion& version, const Json& named) {
  for (const auto& [name, value] : version.stored_defaults) {
    if (!named.contains(name) && options.value(name, Json()) == json_of(value)) options.erase(name);
  }
}

}  // namespace

bool is_older(const Json& job, const OlderVersions& older) { return version_of(job, older) != nullptr; }

Json named_options(const Definition& stored, const OlderVersions& older) {
  Json config = stored.config;
  if (const OlderVersion* version = version_of(stored.job, older)) erase_defaults(config, *version, Json());
  return config;
}

Json renamed(const Json& job, const Json& later, const OlderVersions& older) {
  const OlderVersion* version = version_of(job, older);
  if (version == nullptr || job.at("name") != later.at("name") || versions_of(job) >= versions_of(later))
    return job;
  Json identity = later;
  // A new form excuses no edit of the program.
  if (job.at("version") == later.at("version")) {
    if (job.contains("sources") != later.contains("sources")) return job;
    if (job.contains("sources")) identity["sources"] = job.at("sources");
  }
  // The fingerprint takes the inputs in the order of their names.
  auto inputs = job.at("inputs").get<std::map<std::string, Json>>();
  for (const std::string& name : version->new_inputs) {
    if (later.at("inputs").contains(name)) inputs[name] = later.at("inputs").at(name);
  }
  identity["inputs"] = inputs;
  identity["options"] = job.at("options");
  erase_defaults(identity["options"], *version, later.at("options"));
  return identity;
}

Definition renamed(const Definition& stored, const Definition& later, const OlderVersions& older) {
  Definition definition{renamed(stored.job, later.job, older),
                        stored.config,
                        stored.shard,
                        later.sources,
                        later.basis,
                        Json::array(),
                        later.units};
  if (definition.job == stored.job) return stored;
  if (stored.job.at("version") == later.job.at("version")) {
    definition.sources = stored.sources;
    definition.basis = stored.basis;
  }
  const OlderVersion& version = *version_of(stored.job, older);
  erase_defaults(definition.config, version, later.job.at("options"));
  // A new input that is a file is needed to make the job again.
  for (const std::string& name : version.new_inputs) {
    if (later.config.contains(name)) definition.config[name] = later.config.at(name);
  }
  return definition;
}

Definition renamed(const Definition& stored, const Task& task) {
  return renamed(stored, task.definition, task.type.older_versions);
}

bool needs_migration(const Definition& stored, const Task& task) {
  return is_older(stored.job, task.type.older_versions) &&
         describe_difference(renamed(stored, task), task.definition).empty();
}

Json older_identity(const Task& task, const OlderVersion& older) {
  Json identity = task.definition.job;
  // The fingerprint takes the options in the order of their names.
  auto options = identity.at("options").get<std::map<std::string, Json>>();
  for (const auto& [name, value] : older.stored_defaults) options.emplace(name, json_of(value));
  identity["version"] = older.version;
  identity["form"] = older.form_version;
  if (older.form_version == 1) identity.erase("form");
  identity["options"] = options;
  for (const std::string& name : older.new_inputs) identity["inputs"].erase(name);
  identity["units"] = json_of(Layout(task.job->migration(older.version)->shape()).units());
  return identity;
}

std::string describe_corrections(const Definition& stored, const Task& task) {
  const std::vector<std::string> kinds = task.job->migration(stored.job.at("version"))->corrections();
  if (kinds.empty()) return {};
  return fmt::format(
      "an earlier furrow computed this run, and this one corrects {}. The stored numbers stay as they are; "
      "--fresh computes them again",
      boost::join(kinds, "; "));
}

}  // namespace furrow
