// The only code that writes in a run directory.
#pragma once

#include <deque>

#include "base/log.hpp"
#include "furrow/options.hpp"
#include "store/claim.hpp"
#include "store/run_files.hpp"

namespace furrow {

class RunDirectory {
 public:
  /// Creates the directory and claims it.
  RunDirectory(const Path& path, Log log);

  [[nodiscard]] const Path& path() const { return path_; }
  [[nodiscard]] const Log& log() const { return log_; }

  /// The newest sound checkpoint.
  std::optional<Checkpoint> load();
  /// After load: whether commits may add to the journal that is there, where they would else start a new one.
  [[nodiscard]] bool can_extend_journal() const { return journal_.generation != 0; }

  /// Keeps the run in a folder, and leaves the directory ready for a new one.
  void set_aside();
  /// The same for a health check. It takes the place of the run before it, if that is of the same `job`.
  void replace_last_check(const Json& job);

  /// Keeps the run in such a folder, and here too, for a commit to replace.
  void keep_copy();

  /// Throws InputError if one of these is here, so that the run does not overwrite it.
  void refuse_foreign_files(const std::vector<std::string>& names) const;

  /// Those that are not here yet. Another file under such a name is kept, with a number.
  void store_inputs(const Json& config, const Options::Files& files);
  /// job.json, unless it is here.
  void store_config(const Json& config);
  /// Removes job.json, unless the user has edited it from `config`.
  void remove_config(const Json& config);

  /// Appends the snapshot to the journal, then replaces the checkpoint. It sets the journal's mark itself.
  void commit(Checkpoint checkpoint);

  /// Files that are written under temporary names, until `publish`.
  using Batch = std::deque<Replacement>;
  Replacement& add_to(Batch& batch, std::string_view name);
  /// Puts them on the disk, and then in place in their order.
  void publish(Batch& batch);

  /// Without waiting for the disk: for a file that can be made again.
  void write(std::string_view name, std::string_view text);
  void remove(std::string_view name);

  void release() { claim_.release(); }

 private:
  void open_journal();
  void write_checkpoint(Checkpoint& checkpoint, Replacement& file);
  void remove_leftovers();

  Path path_;
  Log log_;
  Claim claim_;
  std::optional<File> journal_file_;
  JournalMark journal_;  // Its committed part.
  /// The journals that the two checkpoints on the disk need.
  u64 newest_generation_ = 0;
  u64 previous_generation_ = 0;
  bool newest_is_sound_ = false;
};

}  // namespace furrow
