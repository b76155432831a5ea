#include "store/set_aside.hpp"

#include <fcntl.h>
#include <spdlog/fmt/fmt.h>

#include "store/claim.hpp"
#include "store/run_files.hpp"

namespace furrow {
namespace {

namespace fs = std::filesystem;

/// Whether it can only mean a file in the run directory itself.
bool is_plain_name(const std::string& name) {
  return !name.empty() && name[0] != '.' && name.find('/') == std::string::npos;
}

/// Deleted in this order, they leave at each step either a run that resumes or none.
std::vector<std::string> files_of_run(const Path& directory) {
  std::vector<std::string> names = {std::string(results_name), partial_name(results_name)};
  const std::optional<Json> summary = read_summary(directory);
  for (const std::string name : summary ? summary->at("run").value("files", Json::array()) : Json::array()) {
    if (is_plain_name(name)) names.insert(names.end(), {name, partial_name(name)});
  }
  for (const std::string_view name : {plots_name, report_name, config_name, summary_name,
                                      previous_checkpoint_name, checkpoint_name, inputs_name})
    names.emplace_back(name);
  for (const std::string& name : names_in(directory, journal_prefix)) {
    if (generation_of(name)) names.push_back(name);
  }
  std::erase_if(names, [&](const std::string& name) { return !fs::exists(directory / name); });
  return names;
}

void remove_files(const Path& directory, const std::vector<std::string>& names) {
  for (const std::string& name : names) fs::remove_all(directory / name);
}

/// Hard links take no time or space, but not every file system has them.
void duplicate(const Path& from, const Path& to) {
  std::error_code no_links;
  fs::copy(from, to, fs::copy_options::recursive | fs::copy_options::create_hard_links, no_links);
  if (no_links) fs::copy(from, to, fs::copy_options::recursive | fs::copy_options::skip_existing);
}

/// furrow-previous, unless the user has that name for something else or is running what it holds.
Path make_room(const Path& directory) {
  const Path usual = directory / set_aside_name;
  if (fs::is_directory(usual) && has_checkpoint(usual) && !Claim::live_writer(usual))
    rename_file(usual, next_numbered(usual));
  return fs::exists(fs::symlink_status(usual)) ? next_numbered(usual) : usual;
}

Path copy_files_aside(const Path& directory, const std::vector<std::string>& names) {
  const Path twin = directory / fmt::format("{}{}", Replacement::temporary_prefix, set_aside_name);
  fs::create_directory(twin);
  for (const std::string& name : names) duplicate(directory / name, twin / name);
  Path aside = make_room(directory);
  rename_file(twin, aside);
  return aside;
}

std::string newest_checkpoint(const Path& directory) {
  return read_file(directory /
                   (fs::exists(directory / checkpoint_name) ? checkpoint_name : previous_checkpoint_name));
}

}  // namespace

Path move_run_aside(const Path& directory) {
  const std::vector<std::string> names = files_of_run(directory);
  Path aside = copy_files_aside(directory, names);
  remove_files(directory, names);
  return aside;
}

Path copy_run_aside(const Path& directory) {
  Path aside = directory / set_aside_name;
  if (!fs::is_directory(aside) || !has_checkpoint(aside) ||
      newest_checkpoint(aside) != newest_checkpoint(directory))
    aside = copy_files_aside(directory, files_of_run(directory));
  // The next commits drop the original, so the copy must outlast a loss of power.
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(aside))
    File(entry.path(), O_RDONLY).sync();
  sync_directory(aside);
  sync_directory(directory);
  return aside;
}

void delete_run(const Path& directory) {
  if (Claim::live_writer(directory)) return;
  remove_files(directory, files_of_run(directory));
  std::error_code has_other_files;
  fs::remove(directory, has_other_files);
}

}  // namespace furrow
