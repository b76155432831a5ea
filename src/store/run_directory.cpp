#include "store/run_directory.hpp"

#include <fcntl.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <utility>

#include "furrow/error.hpp"
#include "input/numbers.hpp"

namespace furrow {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view inputs_name = "furrow-inputs";
constexpr std::string_view set_aside_name = "furrow-previous";
/// furrow's files whose names a user's own might have. They are all made from the checkpoint.
constexpr std::array output_names = {summary_name, results_name, partial_results_name, config_name,
                                     report_name};

Path created(const Path& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) throw std::system_error(error, fmt::format("cannot create {}", path.string()));
  return path;
}

std::vector<std::string> names_in(const Path& directory, std::string_view prefix) {
  std::vector<std::string> names;
  for (const fs::directory_entry& entry : fs::directory_iterator(directory)) {
    if (std::string name = entry.path().filename(); name.starts_with(prefix))
      names.push_back(std::move(name));
  }
  return names;
}

/// Whether it can only mean a file in the run directory itself.
bool is_plain_name(const std::string& name) {
  return !name.empty() && name[0] != '.' && name.find('/') == std::string::npos;
}

/// Nothing if the name only starts like a journal's.
std::optional<u64> generation_of(const std::string& name) {
  const std::optional<WholeNumber> number = parse_whole(name.substr(journal_prefix.size()));
  return number && JournalMark{number->size}.file_name() == name ? std::optional(number->size) : std::nullopt;
}

}  // namespace

std::optional<Json> read_summary(const Path& directory) {
  if (!fs::is_regular_file(directory / summary_name)) return std::nullopt;
  Json summary = Json::parse(read_file(directory / summary_name), nullptr, false);
  if (!summary.contains("schema") || !summary.contains("run") || !summary["run"].contains("units_total"))
    return std::nullopt;
  return summary;
}

std::string stored_input_path(std::string_view option, const Path& original) {
  return fmt::format("{}/{}{}", inputs_name, option, original.extension() == ".csv" ? ".csv" : ".txt");
}

std::string shard_directory_name(Shard shard) {
  return fmt::format("shard-{}-of-{}", shard.index, shard.count);
}

std::vector<Path> shard_directories(const Path& directory) {
  if (!fs::is_directory(directory)) return {};
  std::vector<std::string> names = names_in(directory, "shard-");
  std::sort(names.begin(), names.end(), [](const std::string& a, const std::string& b) {
    return a.size() != b.size() ? a.size() < b.size() : a < b;
  });
  std::vector<Path> shards;
  for (const std::string& name : names) {
    if (has_checkpoint(directory / name)) shards.push_back(directory / name);
  }
  return shards;
}

bool has_checkpoint(const Path& directory) {
  return fs::exists(directory / checkpoint_name) || fs::exists(directory / previous_checkpoint_name);
}

RunDirectory::RunDirectory(const Path& path) : path_(created(path)), claim_(path_) {}

void RunDirectory::refuse_foreign_files(std::vector<std::string> names) const {
  names.insert(names.begin(), output_names.begin(), output_names.end());
  for (const std::string& name : names) {
    if (!fs::exists(path_ / name)) continue;
    throw InputError(read_summary(path_)
                         ? fmt::format("{}: {} is missing. Restore it, or start over with --fresh",
                                       path_.string(), checkpoint_name)
                         : fmt::format("{} has a {} that is not furrow's; move it, or choose another --out",
                                       path_.string(), name));
  }
}

void RunDirectory::set_aside() {
  const std::optional<Json> summary = read_summary(path_);
  if (!has_checkpoint(path_) && !summary) return;
  claim_.check();
  const Path aside = path_ / set_aside_name;
  fs::create_directory(aside);
  // In this order, a kill midway leaves either a run that resumes or none.
  std::vector<std::string> names = {std::string(plots_name)};
  for (const Json& name : summary ? summary->at("run").value("files", Json::array()) : Json::array()) {
    if (is_plain_name(name)) names.push_back(name);
  }
  names.insert(names.end(), output_names.rbegin(), output_names.rend());
  names.insert(names.end(), {std::string(previous_checkpoint_name), std::string(checkpoint_name),
                             std::string(inputs_name)});
  for (const Path& directory : {aside, path_}) {
    for (const std::string& name : names_in(directory, journal_prefix)) {
      if (generation_of(name)) names.push_back(name);
    }
  }
  for (const std::string& name : names) fs::remove_all(aside / name);
  for (const std::string& name : names) {
    if (fs::exists(path_ / name)) rename_file(path_ / name, aside / name);
  }
  sync_directory(path_);
  spdlog::info("the run that was in {} is now in {}", path_.string(), aside.string());
}

std::optional<Checkpoint> RunDirectory::load() {
  // A writer that lost its claim in the middle of a commit can then not finish it.
  for (const std::string& name : names_in(path_, Replacement::temporary_prefix)) fs::remove(path_ / name);

  std::optional<LoadedCheckpoint> loaded = load_checkpoint(path_);
  newest_is_sound_ = loaded && loaded->damage.empty();
  if (!loaded) return std::nullopt;
  if (!newest_is_sound_)
    spdlog::warn("{}: {}; falling back to the checkpoint before", path_.string(), loaded->damage);
  newest_generation_ = loaded->checkpoint.journal.generation;
  return std::move(loaded->checkpoint);
}

void RunDirectory::store_inputs(const Json& config, const Options::Files& files) {
  for (const auto& [option, file] : files) {
    if (!config.value(option, "").starts_with(inputs_name)) continue;
    const std::string& bytes = file.bytes;
    write(config.at(option).get<std::string>(), [&](Replacement& copy) { copy.write(bytes); });
  }
}

void RunDirectory::extend_journal(const Snapshot& snapshot) {
  if (snapshot.new_journal) {
    journal_file_.reset();
    journal_ = {};
  }
  if (snapshot.journal.empty()) return;
  if (!journal_file_) {
    // Never a file that is there: one of the checkpoints may need it.
    journal_.generation = newest_generation_ + 1;
    for (const std::string& name : names_in(path_, journal_prefix)) {
      journal_.generation = std::max(journal_.generation, generation_of(name).value_or(0) + 1);
    }
    journal_file_.emplace(path_ / journal_.file_name(), O_WRONLY | O_CREAT | O_EXCL);
    sync_directory(path_);
  }
  journal_file_->write(bytes_of(snapshot.journal));
  journal_file_->sync();
  journal_.extend(bytes_of(snapshot.journal));
}

void RunDirectory::commit(Checkpoint checkpoint) {
  claim_.check();
  extend_journal(checkpoint.progress);
  checkpoint.journal = journal_;

  Replacement file(path_ / checkpoint_name);
  file.write(encode(checkpoint));
  file.sync();
  claim_.check();
  if (newest_is_sound_) rename_file(path_ / checkpoint_name, path_ / previous_checkpoint_name);
  file.put_in_place();
  sync_directory(path_);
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

void RunDirectory::write(std::string_view name, const std::function<void(Replacement&)>& fill) {
  claim_.check();
  const Path target = path_ / name;
  created(target.parent_path());
  Replacement file(target);
  fill(file);
  file.sync();
  claim_.check();
  file.put_in_place();
  sync_directory(target.parent_path());
}

void RunDirectory::write(std::string_view name, const Json& content) {
  write(name, [&](Replacement& file) { file.write(file_text(content)); });
}

void RunDirectory::remove(std::string_view name) {
  claim_.check();
  fs::remove(path_ / name);
}

}  // namespace furrow
