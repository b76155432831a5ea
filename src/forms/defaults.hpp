#pragma once

#include <algorithm>

#include "furrow/job.hpp"

namespace furrow {

/// Adds a form's options to a job's. The job may declare one itself, to give it another default.
inline void add_missing_options(JobType& type, const std::vector<Option>& options) {
  for (const Option& option : options) {
    if (std::none_of(type.options.begin(), type.options.end(),
                     [&](const Option& own) { return own.name == option.name; }))
      type.options.push_back(option);
  }
}

}  // namespace furrow
