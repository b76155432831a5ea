#pragma once

#include <functional>

#include "furrow/report.hpp"

namespace furrow {

/// A value as plain text. `digits` limits a float's; 0 keeps them all.
std::string text_of(const Value& value, int digits = 0);

/// Gives each row of results.csv, the header first. A cell that is a fraction becomes a double, and any other
/// text.
void read_results(std::string_view text, const std::function<void(const std::vector<Value>&)>& take);

}  // namespace furrow
