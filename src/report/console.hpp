// The short tables that people read on stdout.
#pragma once

#include "furrow/job.hpp"
#include "store/json.hpp"

namespace furrow {

using TextRows = std::vector<std::vector<std::string>>;

inline constexpr u64 preview_rows = 10;

/// The start of results.csv.
struct Preview {
  TextRows rows;  ///< The header first.
  u64 total_rows = 0;
  std::string file;
  std::optional<Display> display{};

  /// The header, and then each row.
  void add(const std::vector<Value>& row);
};

/// The lines that describe a run's state and speed, from its summary.
TextRows describe_run(const Json& summary);

std::string format_summary(const Json& summary, const Preview& preview);

/// Throws if stdout cannot take it.
void print(const std::string& text);

}  // namespace furrow
