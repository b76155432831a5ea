#include "store/run_files.hpp"

#include <spdlog/fmt/fmt.h>

#include <algorithm>

#include "input/numbers.hpp"

namespace furrow {

namespace fs = std::filesystem;

std::string partial_name(std::string_view name) {
  Path path = name;
  return path.replace_extension(".partial" + path.extension().string());
}

std::string stored_input_path(std::string_view option, const Path& original) {
  return fmt::format("{}/{}{}", inputs_name, option, original.extension() == ".csv" ? ".csv" : ".txt");
}

std::string shard_directory_name(Shard shard) {
  return fmt::format("{}-{}-of-{}", shard.kind(), shard.index, shard.count);
}

std::vector<Path> shard_directories(const Path& directory) {
  if (!fs::is_directory(directory)) return {};
  std::vector<std::string> names = names_in(directory, "shard-");
  for (std::string& name : names_in(directory, "part-")) names.push_back(std::move(name));
  std::sort(names.begin(), names.end(), [](const std::string& a, const std::string& b) {
    return a.size() != b.size() ? a.size() < b.size() : a < b;
  });
  std::vector<Path> shards;
  for (const std::string& name : names) {
    if (has_checkpoint(directory / name)) shards.push_back(directory / name);
  }
  return shards;
}

std::vector<std::string> names_in(const Path& directory, std::string_view prefix) {
  std::vector<std::string> names;
  for (const fs::directory_entry& entry : fs::directory_iterator(directory)) {
    if (std::string name = entry.path().filename(); name.starts_with(prefix))
      names.push_back(std::move(name));
  }
  return names;
}

Path next_numbered(const Path& path) {
  for (u64 number = 1;; ++number) {
    Path numbered = fmt::format("{}-{}", path.string(), number);
    if (!fs::exists(fs::symlink_status(numbered))) return numbered;
  }
}

std::optional<u64> generation_of(const std::string& name) {
  const std::optional<WholeNumber> number = parse_whole(name.substr(journal_prefix.size()));
  return number && JournalMark{number->size}.file_name() == name ? std::optional(number->size) : std::nullopt;
}

bool has_checkpoint(const Path& directory) {
  return fs::exists(directory / checkpoint_name) || fs::exists(directory / previous_checkpoint_name);
}

fs::file_time_type last_saved(const Path& directory) {
  std::error_code missing;
  return fs::last_write_time(directory / checkpoint_name, missing);
}

std::optional<Json> read_summary(const Path& directory) {
  if (!fs::is_regular_file(directory / summary_name)) return std::nullopt;
  Json summary = Json::parse(read_file(directory / summary_name), nullptr, false);
  if (!summary.contains("schema") || !summary.contains("run") || !summary["run"].contains("units_total"))
    return std::nullopt;
  return summary;
}

std::optional<Json> finished_summary(const Path& directory) {
  std::optional<Json> summary = read_summary(directory);
  if (!summary || summary->value("status", "") != "complete" || !has_checkpoint(directory))
    return std::nullopt;
  return summary;
}

Path results_path(const Path& directory) {
  return directory /
         (fs::exists(directory / results_name) ? std::string(results_name) : partial_name(results_name));
}

bool holds_input(const Path& directory, const Json& config, const std::string& option,
                 std::string_view bytes) {
  const Path copy = directory / config.value(option, "");
  return fs::is_regular_file(copy) && fs::file_size(copy) == bytes.size() && read_file(copy) == bytes;
}

}  // namespace furrow
