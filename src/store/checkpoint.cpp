#include "store/checkpoint.hpp"

#include <spdlog/fmt/fmt.h>

#include <bit>

#include "furrow/error.hpp"
#include "store/checksum.hpp"
#include "store/run_files.hpp"

namespace furrow {
namespace {

static_assert(std::endian::native == std::endian::little, "words are stored as they lie in memory");

constexpr std::string_view magic = "furrow checkpoint\n";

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
  return read_file(path, most);
}

Json checked_content(const Path& path) {
  const std::string file = read_stored(path, ~u64{0});
  const std::string_view body =
      std::string_view(file).substr(0, file.size() - lesser(file.size(), sizeof(u32)));
  if (!body.starts_with(magic) || words_in<u32>(file.substr(body.size())).at(0) != extend_checksum(0, body)) {
    throw Damage(fmt::format("{} is damaged: its checksum is wrong", path.filename().string()));
  }
  Json content = Json::from_cbor(body.substr(magic.size()));
  if (content.at("format") > checkpoint_format) {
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

Definition definition_in(const Json& content) {
  const Json& shard = content.at("shard");
  Definition definition{content.at("job"),
                        content.at("config"),
                        {shard.at(0), shard.at(1), content.value("is_part", false)},
                        content.value("sources", Json()),
                        words_in<double>(content.value("basis", Json::binary({})).get_binary()),
                        content.value("segments", Json::array()),
                        content.value("units", count_in(content.at("job").at("units")))};
  if (content.contains("scope")) definition.scope = set_in(content.at("scope"));
  if (definition.shard.index >= definition.shard.count || definition.shard.count > most_shards)
    throw std::invalid_argument("shard");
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
          .history = content.at("history"),
          .progress = std::move(progress),
          .journal = journal,
          .probe = content.value("probe", u64{0}),
          .format = content.at("format")};
} catch (const Json::exception&) {
  throw Damage(fmt::format("{} is damaged: it lacks what a checkpoint holds", path.filename().string()));
} catch (const std::logic_error&) {
  throw Damage(fmt::format("{} is damaged: a number in it is impossible", path.filename().string()));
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
                  {"is_part", definition.shard.is_part},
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
      throw InputError(fmt::format(
          "{}: {}{}. Restore the directory from a copy, or start over with --fresh", directory.string(),
          cause, cause == older_damage.what() ? "" : fmt::format(", and {}", older_damage.what())));
    }
  }
}

LoadedCheckpoint read_run(const Path& directory, Reading reading) {
  return as_user_input([&] {
    // A live writer can move the files between two reads, so only a fault that stays is believed.
    for (int tries_left = 3;; --tries_left) {
      try {
        if (std::optional<LoadedCheckpoint> loaded = load_checkpoint(directory, reading))
          return std::move(*loaded);
        break;
      } catch (const std::runtime_error&) {
        if (tries_left == 0) throw;
      }
    }
    throw InputError(
        shard_directories(directory).empty()
            ? fmt::format("{} holds no run: it has no {}", directory.string(), checkpoint_name)
            : fmt::format("{} holds shards or parts; name the directory of one, or merge them first",
                          directory.string()));
  });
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
