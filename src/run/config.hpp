// Options from a JSON file or from a stored run, and the input files that they name.
#pragma once

#include "base/json.hpp"
#include "furrow/job.hpp"
#include "store/file.hpp"

namespace furrow {

/// Throws InputError, as all here do.
Json read_config(const Path& path);

/// The job's own, and the run options.
std::vector<Option> all_options(const JobType& job);

/// `source` is for messages. The paths of input files are relative to `base`.
Options::Given options_in(const Json& config, const std::string& job, const std::vector<Option>& options,
                          const std::string& source, const Path& base);
/// The same for a stored run's, which may be a stranger's: it can give no run option, and no file outside it.
/// Only a run that is no part may name an input that is too large to copy.
Options::Given stored_options(const Json& config, const JobType& job, const Path& directory, bool is_part);
/// The same for Request::options. With no job, it takes the run options and passes over the rest.
Options::Given options_in(const Fields& typed, const JobType* job);

/// The options of `winner`, and those of `other` that it neither has nor excludes.
Options::Given overlay(Options::Given winner, const Options::Given& other, const JobType& job);

/// Adds those that `files` lacks.
Options::Files read_inputs(const Options::Given& given, const JobType& job, Options::Files files = {});

/// The job that a stored run's config names.
const JobType& job_of(const Json& config, const std::vector<JobType>& jobs, const Path& directory);

}  // namespace furrow
