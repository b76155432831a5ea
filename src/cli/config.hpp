// Options from a JSON file or from a stored run, and the input files that they name.
#pragma once

#include "furrow/job.hpp"
#include "store/file.hpp"
#include "store/json.hpp"

namespace furrow {

/// Throws InputError, as all here do.
Json read_config(const Path& path);

/// `source` is for messages. The paths of input files are relative to `base`.
Options::Given options_in(const Json& config, const JobType& job, const std::string& source,
                          const Path& base);

/// The options of `winner`, and those of `other` that it neither has nor excludes.
Options::Given overlay(Options::Given winner, const Options::Given& other, const JobType& job);

Options::Files read_inputs(const Options::Given& given, const JobType& job);

/// The job that a stored run's config names.
const JobType& job_of(const Json& config, const std::vector<JobType>& jobs, const Path& directory);

}  // namespace furrow
