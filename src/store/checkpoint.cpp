#include "store/checkpoint.hpp"

#include <spdlog/fmt/fmt.h>
#include <unistd.h>

#include <array>
#include <bit>
#include <set>

#include "furrow/error.hpp"
#include "store/cbor_limits.hpp"
#include "store/checksum.hpp"
#include "store/run_files.hpp"
#include "store/set_aside.hpp"

namespace furrow {
namespace {

static_assert(std::endian::native == std::endian::little, "words are stored as they lie in memory");

constexpr std::string_view magic = "furrow checkpoint\n";
/// Of Shard::Source.
constexpr std::array<std::string_view, 3> source_names = {"none", "whole", "share"};

struct Damage : std::runtime_error {
  using std::runtime_error::runtime_error;
};

template <class Word, class Bytes>
std::vector<Word> words_in(const Bytes& bytes) {
  std::vector<Word> words(bytes.size() / sizeof(Word));
  if (!words.empty()) std::memcpy(words.data(), bytes.data(), words.size() * sizeof(Word));
  return words;
}

template <class Word>
Json binary_of(const std::vector<Word>& words) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(words.data());
  return Json::binary({bytes, bytes + words.size() * sizeof(Word)});
}

std::string read_stored(const Path& path, u64 most) {
  if (!std::filesystem::exists(path)) throw Damage(fmt::format("{} is missing", path.filename().string()));
  // A pipe or a device might never end.
  if (!std::filesystem::is_regular_file(path))
    throw Damage(fmt::format("{} is not a file", path.filename().string()));
  return read_file(path, most);
}

Json checked_content(const Path& path) {
  const std::string file = read_stored(path, ~u64{0});
  const std::string_view body =
      std::string_view(file).substr(0, file.size() - lesser(file.size(), sizeof(u32)));
  if (!body.starts_with(magic) || words_in<u32>(file.substr(body.size())).at(0) != extend_checksum(0, body)) {
    throw Damage(fmt::format("{} is damaged: its checksum is wrong", path.filename().string()));
  }
  if (!is_plain_cbor(body.substr(magic.size())))
    throw Damage(fmt::format("{} is damaged: its content is malformed", path.filename().string()));
  Json content = Json::from_cbor(body.substr(magic.size()));
  if (content.at("format").get<int>() > checkpoint_format) {
    throw InputError(fmt::format("{} has format {}, and this furrow reads up to {}; use a newer furrow",
                                 path.string(), content.at("format").dump(), checkpoint_format));
  }
  return content;
}

std::vector<u64> read_journal(const Path& directory, const JournalMark& mark) {
  if (mark.generation == 0) return {};
  const std::string bytes = read_stored(directory / mark.file_name(), mark.bytes);
  if (bytes.size() < mark.bytes) throw Damage(fmt::format("{} is cut short", mark.file_name()));
  if (extend_checksum(0, bytes) != mark.checksum) {
    throw Damage(fmt::format("{} is damaged: its checksum is wrong", mark.file_name()));
  }
  return words_in<u64>(bytes);
}

RangeSet set_in(const Json& words) { return RangeSet(words_in<Range>(words.get_binary())); }

void require(bool is_possible) {
  if (!is_possible) throw std::invalid_argument("a checkpoint's content");
}

const Json& identity_in(const Json& content) {
  const Json& job = content.at("job");
  require(job.at("name").is_string() && job.at("options").is_object() && job.at("inputs").is_object() &&
          job.at("version").is_primitive());
  return job;
}

/// With all that later attempts and merges add to.
const Json& history_in(const Json& content) {
  const Json& history = content.at("history");
  const auto is_attempt = [](const Json& attempt) {
    return attempt.at("started").is_string() && attempt.at("outcome").is_string() &&
           attempt.at("ranks").is_number() && attempt.at("devices").is_string() &&
           attempt.at("units").is_string() && attempt.at("compute_seconds").is_number();
  };
  const Json& attempts = history.at("attempts");
  const Json& kinds = history.at("device_kinds");
  require(history.at("compute_seconds").is_number() && history.at("attempt_count").is_number() &&
          attempts.is_array() && std::all_of(attempts.begin(), attempts.end(), is_attempt) &&
          kinds.is_array() && std::all_of(kinds.begin(), kinds.end(), std::mem_fn(&Json::is_string)) &&
          history.value("notes", Json::object()).is_object());
  return history;
}

Shard shard_in(const Json& content) {
  Shard shard{content.at("shard").at(0), content.at("shard").at(1), content.contains("part")};
  require(shard.index < shard.count && shard.count <= most_shards);
  if (!shard.is_part) return shard;
  shard.split = content.at("part").at("split");
  const auto source = std::ranges::find(source_names, content.at("part").at("source").get<std::string>());
  require(source != source_names.end());
  shard.source = static_cast<Shard::Source>(source - source_names.begin());
  return shard;
}

Definition definition_in(const Json& content) {
  Definition definition{identity_in(content),
                        content.at("config"),
                        shard_in(content),
                        content.value("sources", Json()),
                        words_in<double>(content.value("basis", Json::binary({})).get_binary()),
                        content.value("segments", Json::array()),
                        content.value("units", count_in(content.at("job").at("units")))};
  if (content.contains("scope")) definition.scope = set_in(content.at("scope"));
  require(definition.config.is_object() && definition.segments.is_array() &&
          (definition.scope || !definition.shard.is_part));
  return definition;
}

Checkpoint read_checkpoint(const Path& path, Reading reading) try {
  const Json content = checked_content(path);
  const Json& mark = content.at("journal");
  const JournalMark journal{mark.at("generation"), mark.at("bytes"), mark.at("checksum")};
  Snapshot progress{.done = set_in(content.at("done")),
                    .open_groups = words_in<u64>(content.at("open_groups").get_binary()),
                    .journal_has_stages = mark.value("has_stages", false)};
  for (const Json& set : content.value("surplus", Json::array())) progress.surplus.push_back(set_in(set));
  if (reading == Reading::whole) progress.journal = read_journal(path.parent_path(), journal);
  return {.definition = definition_in(content),
          .history = history_in(content),
          .progress = std::move(progress),
          .journal = journal,
          .probe = content.value("probe", u64{0}),
          .format = content.at("format")};
} catch (const Json::exception&) {
  throw Damage(fmt::format("{} is damaged: it lacks what a checkpoint holds", path.filename().string()));
} catch (const std::logic_error&) {
  throw Damage(fmt::format("{} is damaged: a value in it is impossible", path.filename().string()));
}

}  // namespace

void JournalMark::extend(std::string_view more) {
  bytes += more.size();
  checksum = extend_checksum(checksum, more);
}

std::string_view bytes_of(std::span<const u64> words) {
  return {reinterpret_cast<const char*>(words.data()), words.size_bytes()};
}

std::string encode(const Checkpoint& checkpoint) {
  const JournalMark& mark = checkpoint.journal;
  const Definition& definition = checkpoint.definition;
  Json surplus = Json::array();
  for (const RangeSet& set : checkpoint.progress.surplus) surplus.push_back(binary_of(set.ranges()));
  Json content = {{"format", checkpoint_format},
                  {"job", definition.job},
                  {"config", definition.config},
                  {"shard", {definition.shard.index, definition.shard.count}},
                  {"segments", definition.segments},
                  {"units", definition.units},
                  {"sources", definition.sources},
                  {"basis", binary_of(definition.basis)},
                  {"probe", checkpoint.probe},
                  {"history", checkpoint.history},
                  {"done", binary_of(checkpoint.progress.done.ranges())},
                  {"surplus", surplus},
                  {"open_groups", binary_of(checkpoint.progress.open_groups)},
                  {"journal",
                   {{"generation", mark.generation},
                    {"bytes", mark.bytes},
                    {"checksum", mark.checksum},
                    {"has_stages", checkpoint.progress.journal_has_stages}}}};
  if (const Shard& shard = definition.shard; shard.is_part) {
    content["part"] = {{"split", shard.split},
                       {"source", source_names.at(static_cast<std::size_t>(shard.source))}};
  }
  if (definition.scope) content["scope"] = binary_of(definition.scope->ranges());
  std::string file(magic);
  Json::to_cbor(content, file);
  const u32 checksum = extend_checksum(0, file);
  return file.append(reinterpret_cast<const char*>(&checksum), sizeof checksum);
}

std::optional<LoadedCheckpoint> load_checkpoint(const Path& directory, Reading reading) {
  const Path newest = directory / checkpoint_name;
  const Path previous = directory / previous_checkpoint_name;
  if (!std::filesystem::exists(newest) && !std::filesystem::exists(previous)) return std::nullopt;
  try {
    return LoadedCheckpoint{read_checkpoint(newest, reading), {}};
  } catch (const Damage& damage) {
    try {
      return LoadedCheckpoint{read_checkpoint(previous, reading), damage.what(),
                              !std::filesystem::exists(newest)};
    } catch (const Damage& older_damage) {
      const std::string_view cause = damage.what();
      throw InputError(
          fmt::format("{}: {}{}. Restore the directory from a copy, or {}", directory.string(), cause,
                      cause == older_damage.what() ? "" : fmt::format(", and {}", older_damage.what()),
                      how_to_start_over));
    }
  }
}

LoadedCheckpoint read_run(const Path& directory, Reading reading) {
  return as_user_input([&] {
    // A live writer can move the files between two reads, so only a fault that stays is believed.
    for (int tries_left = 3;; --tries_left) {
      try {
        std::optional<LoadedCheckpoint> loaded = load_checkpoint(directory, reading);
        if (!loaded) break;
        if (loaded->damage.empty() || tries_left == 0) return std::move(*loaded);
      } catch (const std::runtime_error&) {
        if (tries_left == 0) throw;
      }
    }
    if (std::filesystem::is_regular_file(directory)) {
      throw InputError(fmt::format("{} is a file; name a run's directory, and unpack an archive first",
                                   directory.string()));
    }
    throw InputError(
        shard_directories(directory).empty()
            ? fmt::format("{} holds no run: it has no {}", directory.string(), checkpoint_name)
            : fmt::format("{} holds shards or parts; name the directory of one, or merge them first",
                          directory.string()));
  });
}

std::vector<Path> shares_in(const Path& directory) {
  namespace fs = std::filesystem;
  constexpr int most_levels = 3;
  std::vector<Path> shares = shard_directories(directory);
  if (!fs::is_directory(directory)) return shares;
  const std::set<Path> named(shares.begin(), shares.end());
  for (fs::recursive_directory_iterator entry(directory, fs::directory_options::skip_permission_denied), end;
       entry != end; ++entry) {
    const Path& path = entry->path();
    const std::string name = path.filename();
    const bool is_furrows = name.starts_with(set_aside_name) || name.starts_with('.');
    if (is_furrows || entry.depth() + 1 == most_levels) entry.disable_recursion_pending();
    if (is_furrows || !entry->is_directory() || named.contains(path) ||
        access(path.c_str(), R_OK | X_OK) != 0 || !has_checkpoint(path))
      continue;
    if (read_run(path, Reading::without_journal).checkpoint.definition.shard.is_part) shares.push_back(path);
  }
  std::sort(shares.begin() + std::ssize(named), shares.end());
  return shares;
}

u64 journal_generation_in(const Path& checkpoint) {
  try {
    return checked_content(checkpoint).at("journal").at("generation");
  } catch (const Damage&) {
    return 0;
  } catch (const Json::exception&) {
    return 0;
  }
}

}  // namespace furrow
