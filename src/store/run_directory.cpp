#include "store/run_directory.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <set>
#include <utility>

#include "furrow/error.hpp"
#include "store/set_aside.hpp"

namespace furrow {
namespace {

namespace fs = std::filesystem;

Path created(const Path& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) throw std::system_error(error, fmt::format("cannot create {}", path.string()));
  return path;
}

void remove_temporaries(const Path& folder) {
  for (const std::string& name : names_in(folder, Replacement::temporary_prefix))
    fs::remove_all(folder / name);
}

}  // namespace

RunDirectory::RunDirectory(const Path& path, Log log)
    : path_(created(path)), log_(std::move(log)), claim_(path_) {
  // A writer that lost its claim in the middle of a commit can then not finish it.
  remove_temporaries(path_);
  if (fs::is_directory(fs::symlink_status(path_ / inputs_name))) remove_temporaries(path_ / inputs_name);
}

std::optional<Checkpoint> RunDirectory::load() {
  std::optional<LoadedCheckpoint> loaded = load_checkpoint(path_);
  if (!loaded) return std::nullopt;
  newest_is_sound_ = loaded->damage.empty();
  if (!newest_is_sound_)
    log_.warn("{}: {}; falling back to the checkpoint before", path_.string(), loaded->damage);
  const JournalMark& mark = loaded->checkpoint.journal;
  newest_generation_ = mark.generation;
  previous_generation_ = journal_generation_in(path_ / previous_checkpoint_name);
  // A second journal needs the room of the first again, but it is safer where another may hold the file.
  if (const Path journal = path_ / mark.file_name(); newest_is_sound_ && !claim_.displaced_a_writer() &&
                                                     access(journal.c_str(), W_OK) == 0 &&
                                                     fs::hard_link_count(journal) == 1)
    journal_ = mark;
  return std::move(loaded->checkpoint);
}

void RunDirectory::set_aside() {
  if (!has_checkpoint(path_) && !read_summary(path_)) return;
  claim_.check();
  const Path aside = move_run_aside(path_);
  journal_ = {};
  newest_generation_ = previous_generation_ = 0;
  newest_is_sound_ = false;
  log_.info("the run that was in {} is now in {}", path_.string(), aside.string());
}

void RunDirectory::replace_last_check(const Json& job) {
  const Path before = path_ / set_aside_name;
  if (const std::optional<Json> summary = read_summary(before);
      summary && summary->value("job", Json()) == job)
    delete_run(before);
  set_aside();
}

void RunDirectory::keep_copy() {
  claim_.check();
  log_.info("a copy of the run as it was is in {}", copy_run_aside(path_).string());
}

void RunDirectory::refuse_foreign_files(const std::vector<std::string>& names) const {
  for (const std::string& name : names) {
    if (!fs::exists(path_ / name)) continue;
    throw InputError(!has_checkpoint(path_) && read_summary(path_)
                         ? fmt::format("{}: {} is missing. Restore it, or {}", path_.string(),
                                       checkpoint_name, how_to_start_over)
                         : fmt::format("{} has a {} that is not furrow's; move it, or choose another --out",
                                       path_.string(), name));
  }
}

void RunDirectory::store_inputs(const Json& config, const Options::Files& files) {
  Batch copies;
  for (const auto& [option, file] : files) {
    const std::string name = config.value(option, "");
    if (!name.starts_with(inputs_name) || holds_input(path_, config, option, file.bytes)) continue;
    if (fs::exists(path_ / name)) {
      const Path kept = next_numbered(path_ / name);
      rename_file(path_ / name, kept);
      log_.warn("{} was not this run's input, and is now {}", (path_ / name).string(), kept.string());
    }
    add_to(copies, name).write(file.bytes);
  }
  publish(copies);
}

void RunDirectory::store_config(const Json& config) {
  const Path path = path_ / config_name;
  if (!fs::exists(path) || fs::is_empty(path)) return write(config_name, file_text(config));
  if (Json::parse(read_file(path), nullptr, false, true) != config)
    log_.warn("{} has been edited, but the run keeps its own options; --config starts a run from such a file",
              path.string());
}

void RunDirectory::remove_config(const Json& config) {
  const Path path = path_ / config_name;
  if (fs::exists(path) && Json::parse(read_file(path), nullptr, false, true) == config) remove(config_name);
}

void RunDirectory::open_journal() {
  if (can_extend_journal()) {
    journal_file_.emplace(path_ / journal_.file_name(), O_WRONLY | O_APPEND).truncate(journal_.bytes);
    return;
  }
  // Never a file that is there: one of the checkpoints may need it.
  journal_.generation = newest_generation_ + 1;
  for (const std::string& name : names_in(path_, journal_prefix))
    journal_.generation = std::max(journal_.generation, generation_of(name).value_or(0) + 1);
  journal_file_.emplace(path_ / journal_.file_name(), O_WRONLY | O_APPEND | O_CREAT | O_EXCL);
}

/// Puts the journal's new words and the checkpoint's file on the disk.
void RunDirectory::write_checkpoint(Checkpoint& checkpoint, Replacement& file) {
  const std::string_view words = bytes_of(checkpoint.progress.journal);
  std::vector<std::function<void()>> syncs = {[&] {
    checkpoint.journal = journal_;
    checkpoint.journal.extend(words);
    file.write(encode(checkpoint));
    file.sync();
  }};
  if (!words.empty()) {
    if (!journal_file_) open_journal();
    journal_file_->write(words);
    syncs.emplace_back([&] { journal_file_->sync(); });
    if (journal_.bytes == 0) syncs.emplace_back([&] { sync_directory(path_); });
  }
  sync_together(syncs);
}

void RunDirectory::commit(Checkpoint checkpoint) {
  remove_leftovers();
  if (checkpoint.progress.new_journal) {
    journal_file_.reset();
    journal_ = {};
  }
  Replacement file(path_ / checkpoint_name);
  try {
    write_checkpoint(checkpoint, file);
  } catch (const std::system_error&) {
    // Gives a full disk back what no checkpoint needs.
    remove_leftovers();
    if (journal_file_) journal_file_->truncate(journal_.bytes);
    throw;
  }
  claim_.check();
  if (newest_is_sound_) rename_file(path_ / checkpoint_name, path_ / previous_checkpoint_name);
  file.put_in_place();
  sync_directory(path_);
  journal_ = checkpoint.journal;
  newest_is_sound_ = true;
  previous_generation_ = std::exchange(newest_generation_, journal_.generation);
  remove_leftovers();
}

void RunDirectory::remove_leftovers() {
  const std::vector<std::string> journals = names_in(path_, journal_prefix);
  claim_.check();  // After the listing, so that no successor's journal is in it.
  for (const std::string& name : journals) {
    const std::optional<u64> generation = generation_of(name);
    if (generation && generation != newest_generation_ && generation != previous_generation_)
      fs::remove(path_ / name);
  }
}

Replacement& RunDirectory::add_to(Batch& batch, std::string_view name) {
  claim_.check();
  const Path target = path_ / name;
  created(target.parent_path());
  return batch.emplace_back(target);
}

void RunDirectory::publish(Batch& batch) {
  for (Replacement& file : batch) file.start_sync();
  for (Replacement& file : batch) file.sync();
  claim_.check();
  std::set<Path> folders;
  for (Replacement& file : batch) {
    file.put_in_place();
    folders.insert(file.target().parent_path());
  }
  for (const Path& folder : folders) sync_directory(folder);
}

void RunDirectory::write(std::string_view name, std::string_view text) {
  Batch batch;
  Replacement& file = add_to(batch, name);
  file.write(text);
  claim_.check();
  file.put_in_place();
}

void RunDirectory::remove(std::string_view name) {
  claim_.check();
  fs::remove(path_ / name);
}

}  // namespace furrow
