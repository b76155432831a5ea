// The options that a form adds to a job's own.
#pragma once

#include <algorithm>

#include "furrow/job.hpp"
#include "furrow/table.hpp"

namespace furrow::forms {

/// Whether the command line or a config file would take `name` for one of the job's options.
inline bool has_option(const JobType& type, const std::string& name) {
  return std::any_of(type.options.begin(), type.options.end(), [&](Option own) {
    std::replace(own.name.begin(), own.name.end(), '_', '-');
    return own.name == name || own.alias == name;
  });
}

/// For the options that every job of a form has. The job may declare one itself, to give it another default.
inline void add_missing_options(JobType& type, const std::vector<Option>& options) {
  for (const Option& option : options) {
    const auto own = std::ranges::find(type.options, option.name, &Option::name);
    if (own == type.options.end()) {
      type.options.push_back(option);
    } else if (own->role == Option::Role::defining) {
      own->role = option.role;
    }
  }
}

/// For the others. False if the job has a use of its own for the name.
inline bool add_if_free(JobType& type, const Option& option) {
  if (has_option(type, option.name)) return false;
  type.options.push_back(option);
  return true;
}

/// A job with a file gets the options for tables.
inline void add_table_options(JobType& type) {
  if (std::ranges::count(type.options, Option::Kind::file, &Option::kind) == 0) return;
  for (const Option& option : table_options()) add_if_free(type, option);
}

}  // namespace furrow::forms
