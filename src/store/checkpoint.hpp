// The checkpoint and its journal as bytes. docs/formats.md describes them.
#pragma once

#include <optional>

#include "base/json.hpp"
#include "store/file.hpp"
#include "work/layout.hpp"
#include "work/snapshot.hpp"

namespace furrow {

inline constexpr int checkpoint_format = 2;
inline constexpr u64 most_shards = 1'000'000;
/// Each is a job in memory. A wider area adds four at most.
inline constexpr u64 most_segments = 1000;

inline constexpr std::string_view checkpoint_name = "furrow.checkpoint";
inline constexpr std::string_view previous_checkpoint_name = "furrow.checkpoint.prev";
inline constexpr std::string_view journal_prefix = "furrow.records.";

/// What a run is.
struct Definition {  // NOLINT(bugprone-exception-escape): it takes Json's move for one that throws.
  Json job;          ///< Its identity: `job` in summary.json.
  Json config;       ///< What makes it again: job.json.
  Shard shard;
  Json sources{};  ///< The hash of each of a user's files, by its name, to say which has changed.
  std::vector<double> basis{};  ///< Job::basis.
  /// Of a run that has grown by Growth::additions: the options of each job that it is made of. Else empty.
  Json segments = Json::array();
  u64 units = 0;  ///< With segments, they differ from those in `job`.
  /// The units that it owns. Nothing: those of its shard.
  std::optional<RangeSet> scope{};
};

/// The committed part of a journal. Whatever follows it in the file does not count.
struct JournalMark {
  u64 generation = 0;  ///< 0: there is no journal.
  u64 bytes = 0;
  u32 checksum = 0;

  [[nodiscard]] std::string file_name() const {
    return std::string(journal_prefix) + std::to_string(generation);
  }
  void extend(std::string_view more);
};

struct Checkpoint {
  Definition definition;
  Json history;
  Snapshot progress;
  JournalMark journal{};
  u64 probe = 0;  ///< The hash of what the probe units gave. 0: none has run.
  int format = checkpoint_format;
};

/// Whether it has all the units of its job.
inline bool is_whole(const Checkpoint& checkpoint) {
  return checkpoint.progress.done.size() == checkpoint.definition.units &&
         checkpoint.progress.surplus.empty();
}

/// Leaves out the journal's words.
std::string encode(const Checkpoint& checkpoint);
std::string_view bytes_of(std::span<const u64> words);

struct LoadedCheckpoint {
  Checkpoint checkpoint;  ///< With the journal's words.
  /// Why the newest checkpoint could not be used, if this is the one before it.
  std::string damage;
  bool newest_is_missing = false;  ///< As after a kill between a commit's two renames.
};

enum class Reading { whole, without_journal };

/// Nothing if the directory has no checkpoint. Throws InputError if it has none that is sound.
std::optional<LoadedCheckpoint> load_checkpoint(const Path& directory, Reading reading = Reading::whole);
/// The same for a run that another process may be writing. Throws InputError if there is no run.
LoadedCheckpoint read_run(const Path& directory, Reading reading = Reading::whole);

/// The shards in `directory`, and the parts in and below it, which come back from others under any name.
std::vector<Path> shares_in(const Path& directory);

/// The generation of the journal that a checkpoint needs. 0 if it is missing or damaged, or needs none.
u64 journal_generation_in(const Path& checkpoint);

}  // namespace furrow
