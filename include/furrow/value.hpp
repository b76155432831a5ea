// Values on their way to summary.json, job.json and results.csv.
#pragma once

#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "furrow/portable.hpp"

namespace furrow {

/// std::monostate is null in JSON and an empty cell in CSV. A u64 may pass 2^53, so JSON holds it as a
/// decimal string; an i64 is a JSON number.
using Value = std::variant<std::monostate, bool, i64, u64, double, std::string, std::vector<std::string>>;

using Fields = std::vector<std::pair<std::string, Value>>;

}  // namespace furrow
