// The short tables that people read on stdout.
#pragma once

#include "base/format.hpp"
#include "base/json.hpp"
#include "furrow/job.hpp"

namespace furrow {

inline constexpr std::size_t preview_rows = 10;

/// What results.csv holds, or its start.
struct Results {
  u64 most_rows = preview_rows;  ///< That are kept here.
  std::string file{};
  std::vector<std::string> columns{};
  std::vector<std::vector<Value>> rows{};
  u64 total_rows = 0;
  std::optional<Display> display{};

  void add(const std::vector<Value>& row) {
    if (++total_rows <= most_rows) rows.push_back(row);
  }
};

/// The lines that describe a run's state and speed, from its summary.
TextRows describe_run(const Json& summary);

std::string format_summary(const Json& summary, const Results& results);

}  // namespace furrow
