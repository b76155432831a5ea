// The machine and the process.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "furrow/portable.hpp"

namespace furrow {

std::optional<std::string> environment(const char* name);
/// Nothing unless the variable holds a whole number.
std::optional<i64> number_in_environment(const char* name);

std::string host_name();

/// Of a file such as those in /proc. Empty if it cannot be read.
std::string first_line(const std::string& path);

/// The cores that this process may run on.
std::vector<int> allowed_cores();

/// The bytes that each of `sharers` processes can have without swapping, within their cgroup and their
/// ulimits.
u64 available_memory(u64 sharers);

}  // namespace furrow
