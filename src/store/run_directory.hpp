// The only code that writes in a run directory.
#pragma once

#include <functional>

#include "furrow/options.hpp"
#include "store/checkpoint.hpp"
#include "store/claim.hpp"

namespace furrow {

inline constexpr std::string_view config_name = "job.json";
inline constexpr std::string_view summary_name = "summary.json";
inline constexpr std::string_view results_name = "results.csv";
inline constexpr std::string_view partial_results_name = "results.partial.csv";
inline constexpr std::string_view report_name = "report.html";
inline constexpr std::string_view plots_name = "furrow-plots";

/// Nothing if the directory has no summary of furrow's.
std::optional<Json> read_summary(const Path& directory);

/// Where the copy of an option's file lies, relative to the run directory.
std::string stored_input_path(std::string_view option, const Path& original);

/// "shard-I-of-N".
std::string shard_directory_name(Shard shard);
/// The shards' directories in `directory`, in the order of their numbers.
std::vector<Path> shard_directories(const Path& directory);
bool has_checkpoint(const Path& directory);

class RunDirectory {
 public:
  /// Creates the directory and claims it.
  explicit RunDirectory(const Path& path);

  [[nodiscard]] const Path& path() const { return path_; }

  /// Moves furrow's files to furrow-previous, in place of those that are there.
  void set_aside();

  /// The newest sound checkpoint.
  std::optional<Checkpoint> load();
  /// For a directory without one. Throws InputError if a file is here that the run would overwrite: one of
  /// furrow's names, or of the job's `names`.
  void refuse_foreign_files(std::vector<std::string> names) const;

  void store_inputs(const Json& config, const Options::Files& files);

  /// Appends the snapshot to the journal, then replaces the checkpoint. It sets the journal's mark itself.
  void commit(Checkpoint checkpoint);

  void write(std::string_view name, const std::function<void(Replacement&)>& fill);
  void write(std::string_view name, const Json& content);
  void remove(std::string_view name);

  void release() { claim_.release(); }

 private:
  void extend_journal(const Snapshot& snapshot);
  void remove_leftovers();

  Path path_;
  Claim claim_;
  std::optional<File> journal_file_;
  JournalMark journal_;
  /// The journals that the two checkpoints on the disk need.
  u64 newest_generation_ = 0;
  u64 previous_generation_ = 0;
  bool newest_is_sound_ = false;
};

}  // namespace furrow
