#pragma once

#include "base/json.hpp"

namespace furrow {

/// What `status` prints for people. `status` is its JSON.
std::string status_table(const Json& status, const std::string& program);

}  // namespace furrow
