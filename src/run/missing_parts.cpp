#include "run/missing_parts.hpp"

#include "base/format.hpp"
#include "store/run_files.hpp"

namespace furrow {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(MissingParts::Siblings, count, are_parts, split, finished, begun,
                                   lack_source)

namespace {

using Siblings = MissingParts::Siblings;

constexpr std::size_t most_remembered = 16;

Siblings siblings_of(Shard shard) {
  return {shard.count, shard.is_part, shard.is_part ? fmt::format("{:016x}", shard.split) : ""};
}

std::string key_of(const Siblings& siblings) { return fmt::format("{} {}", siblings.count, siblings.split); }

/// What the run's own merges have left it.
std::map<std::string, Siblings> remembered_by(const Part& part) {
  std::map<std::string, Siblings> all;
  naming_part(part.directory, [&] {
    for (const Json& stored : part.checkpoint.history.value("merged", Json::array())) {
      const auto siblings = nlohmann::json(stored).get<Siblings>();
      if (siblings.count > most_shards || all.size() > most_remembered) throw Misfit();
      all[key_of(siblings)] = siblings;
    }
  });
  return all;
}

/// A part that was split again is finished when the others have its work.
bool is_finished(const Part& part, const Task& task, const RangeSet& covered) {
  const Definition& own = part.definition();
  if (!own.scope)
    return naming_part(part.directory, [&] { return finished_summary(part.directory).has_value(); });
  const bool has_same_units = own.job == task.definition.job && own.segments == task.definition.segments;
  return (*own.scope - (has_same_units ? covered : part.checkpoint.progress.done)).empty();
}

/// Whether some run may be the one that those siblings were split from, or hold its work.
bool has_source(const std::string& key, Shard::Source source, const std::vector<Part>& parts) {
  return source == Shard::Source::none || std::ranges::any_of(parts, [&](const Part& part) {
           const Shard other = part.definition().shard;
           if (!other.is_whole()) return source == Shard::Source::share && key_of(siblings_of(other)) != key;
           const std::map<std::string, Siblings> remembered = remembered_by(part);
           return !remembered.contains(key) || !remembered.at(key).lack_source;
         });
}

}  // namespace

MissingParts::MissingParts(const std::vector<Part>& parts, const Task& task, const RangeSet& covered) {
  for (const Part& part : parts) {
    for (const auto& [key, earlier] : remembered_by(part)) {
      Siblings& known = siblings_.try_emplace(key, earlier).first->second;
      known.finished.insert(earlier.finished.begin(), earlier.finished.end());
      known.begun.insert(earlier.begun.begin(), earlier.begun.end());
    }
  }
  for (auto& [key, known] : siblings_)
    known.lack_source = known.lack_source && !has_source(key, Shard::Source::whole, parts);
  for (const Part& part : parts) {
    const Shard shard = part.definition().shard;
    if (shard.is_whole()) continue;
    const std::string key = key_of(siblings_of(shard));
    Siblings& known = siblings_.try_emplace(key, siblings_of(shard)).first->second;
    if (given_.insert(key).second) known.lack_source = !has_source(key, shard.source, parts);
    (is_finished(part, task, covered) ? known.finished : known.begun).insert(shard.index);
  }
  for (auto& [key, known] : siblings_) {
    for (u64 index = 0; !known.are_parts && index < known.count; ++index) {
      if (covered.contains(task.layout.part({index, known.count}))) known.finished.insert(index);
    }
    std::erase_if(known.begun, [&finished = known.finished](u64 index) { return finished.contains(index); });
  }
}

Json MissingParts::stored() const {
  Json all = Json::array();
  for (const bool are_given : {true, false}) {
    for (const auto& [key, siblings] : siblings_) {
      if (given_.contains(key) == are_given && all.size() < most_remembered)
        all.push_back(Json(nlohmann::json(siblings)));
    }
  }
  return all;
}

void MissingParts::warn(const Log& log) const {
  for (const auto& [key, siblings] : siblings_) {
    if (!given_.empty() && !given_.contains(key)) continue;
    std::vector<std::string> missing;
    std::vector<std::string> unfinished;
    for (u64 index = 0; index < siblings.count; ++index) {
      if (siblings.finished.contains(index)) continue;
      (siblings.begun.contains(index) ? unfinished : missing)
          .push_back(shard_directory_name({index, siblings.count, siblings.are_parts}));
    }
    if (siblings.lack_source)
      log.warn("missing: the run that was split, which has the work from before; name its directory too");
    if (!missing.empty()) log.warn("missing: {}", listed(missing));
    if (!unfinished.empty()) log.warn("unfinished: {}", listed(unfinished));
  }
}

}  // namespace furrow
