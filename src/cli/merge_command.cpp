#include <spdlog/spdlog.h>

#include <boost/algorithm/string/join.hpp>

#include "cli/commands.hpp"
#include "run/recorder.hpp"

namespace furrow {
namespace {

struct Part {
  Path directory;
  Checkpoint checkpoint;

  [[nodiscard]] const RangeSet& done() const { return checkpoint.progress.done; }
};

/// The runs in the named directories and in their shards, except the one in `out`.
std::vector<Part> read_parts(const std::vector<std::string>& named, const Path& out) {
  std::vector<Part> parts;
  for (const Path directory : named) {
    std::vector<Path> runs = shard_directories(directory);
    std::error_code out_is_new;
    if (runs.empty() ||
        (has_checkpoint(directory) && !std::filesystem::equivalent(directory, out, out_is_new)))
      runs.push_back(directory);
    for (const Path& run : runs) {
      LoadedCheckpoint loaded = read_run(run);
      if (!loaded.damage.empty())
        spdlog::warn("{}: {}; falling back to the checkpoint before", run.string(), loaded.damage);
      parts.push_back({run, std::move(loaded.checkpoint)});
    }
  }
  return parts;
}

void check_same_job(const Part& part, const Json& job, const std::string& other) {
  const std::string difference = describe_difference(part.checkpoint.definition.job, job);
  if (difference.empty()) return;
  throw InputError(
      fmt::format("{} holds a different job than {}: {}", part.directory.string(), other, difference));
}

RangeSet union_of(const std::vector<const Part*>& parts) {
  std::vector<Range> ranges;
  for (const Part* part : parts)
    ranges.insert(ranges.end(), part->done().ranges().begin(), part->done().ranges().end());
  return RangeSet(std::move(ranges));
}

/// Parts that share no unit and hold all the work. Tallies cannot be split, so a partial overlap is refused.
std::vector<const Part*> choose_parts(std::vector<const Part*> parts) {
  std::stable_sort(parts.begin(), parts.end(),
                   [](const Part* a, const Part* b) { return a->done().size() > b->done().size(); });
  std::vector<const Part*> chosen;
  RangeSet covered;
  for (const Part* part : parts) {
    if ((part->done() & covered).empty()) {
      chosen.push_back(part);
      covered = covered | part->done();
      continue;
    }
    const Part* other = *std::find_if(chosen.begin(), chosen.end(), [&](const Part* taken) {
      return !(part->done() & taken->done()).empty();
    });
    if (!(part->done() - covered).empty()) {
      throw InputError(
          fmt::format("{} and {} overlap in part, so some units would count twice; leave one of them out",
                      other->directory.string(), part->directory.string()));
    }
    spdlog::info("skipping {}: {} contains its work", part->directory.string(), other->directory.string());
  }
  return chosen;
}

void name_missing_parts(const std::vector<Part>& parts, const Layout& layout, const RangeSet& done) {
  constexpr std::size_t most_named = 100;
  u64 count = 1;
  for (const Part& part : parts) count = std::max(count, part.checkpoint.definition.shard.count);
  std::vector<std::string> missing;
  std::vector<std::string> unfinished;
  for (u64 index = 0; index < count && count > 1; ++index) {
    const Range units = layout.part({index, count});
    if (done.contains(units)) continue;
    const bool present = std::any_of(parts.begin(), parts.end(), [&](const Part& part) {
      return part.checkpoint.definition.shard == Shard{index, count};
    });
    (present ? unfinished : missing).push_back(shard_directory_name({index, count}));
  }
  for (auto [label, names] : {std::pair("missing", missing), std::pair("unfinished", unfinished)}) {
    const std::string more =
        names.size() > most_named ? fmt::format(" and {} more", names.size() - most_named) : "";
    names.resize(std::min(names.size(), most_named));
    if (!names.empty()) spdlog::warn("{}: {}{}", label, boost::join(names, ", "), more);
  }
}

}  // namespace

ExitCode merge_command(const Context& context) {
  Options::Given given = context.line.given;
  const RunOptions options = take_run_options(given);
  if (!options.out) throw InputError("merge needs --out DIR, the directory of the merged run");

  const std::vector<Part> parts =
      as_user_input([&] { return read_parts(context.line.directories, *options.out); });
  const Part& first = parts.front();
  const StoredJob stored(context, first.directory, first.checkpoint.definition, Shard{});
  const Task& task = stored.task;
  if (task.layout.shape().survey) throw InputError("a survey of devices has no parts to merge");
  check_same_job(first, task.definition.job, "its own inputs give");
  std::vector<const Part*> candidates;
  for (const Part& part : parts) {
    check_same_job(part, task.definition.job, first.directory);
    candidates.push_back(&part);
  }
  if (!has_checkpoint(*options.out))
    candidates = choose_parts(candidates);  // A refusal then leaves nothing behind.

  std::optional<RunDirectory> directory;
  std::optional<Part> earlier;
  as_user_input([&] {
    directory.emplace(*options.out);
    if (std::optional<Checkpoint> held = directory->load()) earlier = Part{*options.out, std::move(*held)};
  });
  if (earlier) {
    check_same_job(*earlier, task.definition.job, first.directory);
    if (earlier->checkpoint.definition.shard.count > 1)
      throw InputError(fmt::format("{} is a shard; choose another --out", *options.out));
    // An earlier merge is replaced, unless it has since been resumed and has work of its own.
    if (!(earlier->done() - union_of(candidates)).empty()) candidates.push_back(&*earlier);
  }

  Recorder recorder(task, stored.files, *directory, std::nullopt);
  for (const Part* part : choose_parts(candidates)) recorder.absorb(part->checkpoint);
  name_missing_parts(parts, task.layout, recorder.ledger().done());
  return present(recorder.finish(), options.json, context.invocation.program);
}

}  // namespace furrow
