#pragma once

#include <algorithm>

#include "furrow/job.hpp"
#include "furrow/table.hpp"

namespace furrow {

/// Whether the command line or a config file would take `name` for one of the job's options.
inline bool has_option(const JobType& type, const std::string& name) {
  return std::any_of(type.options.begin(), type.options.end(), [&](Option own) {
    std::replace(own.name.begin(), own.name.end(), '_', '-');
    return own.name == name || own.alias == name;
  });
}

/// Adds a form's options to a job's. The job may declare one itself, to give it another default. A job with a
/// file also gets the options for tables, under the names that it has left free.
inline void add_missing_options(JobType& type, const std::vector<Option>& options) {
  for (const Option& option : options) {
    const auto own = std::ranges::find(type.options, option.name, &Option::name);
    if (own == type.options.end()) {
      type.options.push_back(option);
    } else if (own->role == Option::Role::defining) {
      own->role = option.role;
    }
  }
  if (std::none_of(type.options.begin(), type.options.end(),
                   [](const Option& own) { return own.kind == Option::Kind::file; }))
    return;
  for (const Option& option : table_options()) {
    if (!has_option(type, option.name)) type.options.push_back(option);
  }
}

}  // namespace furrow
