#include "run/format_1.hpp"

#include "run/older_version.hpp"
#include "run/sources.hpp"
#include "store/run_files.hpp"
#include "work/ledger.hpp"

namespace furrow {
namespace {

/// Format 1 did not store a Monte Carlo mean's first sample, which its sums are taken about. If this build's
/// is another, the same tallies give other means than the summary has.
bool means_agree(const Checkpoint& stored, const Task& task, const Path& directory) {
  const std::optional<Json> summary = read_summary(directory);
  if (!summary || !summary->at("result").is_object()) return true;
  const Json& job = stored.definition.job;
  const Layout layout(is_older(job, task.type.older_versions)
                          ? task.job->migration(job.at("version"))->shape()
                          : task.job->shape());
  const Ledger ledger(*task.job, layout, stored.progress);
  const Json now = json_of(task.job->summarise(ledger.tallies()));
  const Json& then = summary->at("result");
  // After a kill, the summary may be a save behind.
  const double errors = count_in(summary->at("run").at("units_done")) == ledger.done().size() ? 0.1 : 6;
  for (const auto& mean : then.items()) {
    const Json error = then.value(mean.key() + "_std_error", Json());
    if (!error.is_number() || !now.value(mean.key(), Json()).is_number()) continue;
    const double value = mean.value();
    if (std::fabs(now.at(mean.key()).get<double>() - value) >
        errors * error.get<double>() + 1e-12 * std::fabs(value))
      return false;
  }
  return true;
}

}  // namespace

Json format_1_identity(const Json& job) {
  Json identity = job;
  identity.erase("form");
  if (identity.erase("sources") != 0) identity["version"] = format_1_version(job.at("version"));
  return identity;
}

void upgrade(Checkpoint& stored, const Task& task, const Path& directory) {
  const Definition& now = task.definition;
  Definition& then = stored.definition;
  if (stored.format != 1 || then.job.at("version") != format_1_identity(now.job).at("version")) return;
  std::string note =
      "begun by furrow 1.0, which stored no probe units, so this build is not checked against that one";
  if (!now.sources.is_null()) {
    then.job["version"] = now.job.at("version");
    then.job["sources"] = now.job.at("sources");
    then.sources = now.sources;
    note += ". Random::uniform has more bits now, so the last digits may differ from an unbroken run's";
  }
  if (!now.basis.empty() && renamed(then.job, now.job, task.type.older_versions) == now.job &&
      means_agree(stored, task, directory))
    then.basis = now.basis;
  stored.history["notes"]["format 1"] = note;
}

bool was_misread(const Checkpoint& stored, const Task& task, const Path& directory) {
  const Options::Files& files = *task.files;
  const Definition then = renamed(stored.definition, task);
  const Definition& now = task.definition;
  if (stored.format != 1 || then.job.at("inputs") == now.job.at("inputs") || then.shard != now.shard)
    return false;
  for (const char* key : {"name", "version", "options"}) {
    if (then.job.at(key) != now.job.at(key)) return false;
  }
  // So must the options that say how to read, which are not in the identity.
  for (const auto& option : then.config.items()) {
    if (!files.contains(option.key()) && now.config.value(option.key(), Json()) != option.value())
      return false;
  }
  return std::all_of(files.begin(), files.end(), [&](const auto& file) {
    return holds_input(directory, then.config, file.first, file.second.bytes);
  });
}

}  // namespace furrow
