// The names of a run's files, and what a directory holds. Nothing here writes.
#pragma once

#include "store/checkpoint.hpp"

namespace furrow {

inline constexpr std::string_view config_name = "job.json";
inline constexpr std::string_view summary_name = "summary.json";
inline constexpr std::string_view results_name = "results.csv";
inline constexpr std::string_view report_name = "report.html";
inline constexpr std::string_view plots_name = "furrow-plots";
inline constexpr std::string_view inputs_name = "furrow-inputs";

/// What a file of results is called until the job is whole: results.partial.csv.
std::string partial_name(std::string_view name);

/// Where the copy of an option's file lies, relative to the run directory.
std::string stored_input_path(std::string_view option, const Path& original);

/// The advice for a run that has no sound checkpoint, and so no options to resume with.
inline constexpr std::string_view how_to_start_over =
    "start over: add --fresh to the job's own command, or delete a part and split again";

/// "shard-I-of-N" or "part-I-of-N".
std::string shard_directory_name(Shard shard);
/// The directories of the shards and the parts in `directory`, in the order of their numbers.
std::vector<Path> shard_directories(const Path& directory);

std::vector<std::string> names_in(const Path& directory, std::string_view prefix);
/// PATH-1, or PATH-2 and so on: the first that is free.
Path next_numbered(const Path& path);
/// Nothing if the name only starts like a journal's.
std::optional<u64> generation_of(const std::string& name);

bool has_checkpoint(const Path& directory);
/// The earliest time there is, if the directory has no checkpoint.
std::filesystem::file_time_type last_saved(const Path& directory);
/// Nothing if the directory has no summary of furrow's.
std::optional<Json> read_summary(const Path& directory);
/// The same, and nothing unless the run is complete.
std::optional<Json> finished_summary(const Path& directory);
/// results.csv, or where there is none, results.partial.csv.
Path results_path(const Path& directory);

/// Whether the directory's copy of an option's input has these bytes.
bool holds_input(const Path& directory, const Json& config, const std::string& option,
                 std::string_view bytes);

}  // namespace furrow
