#pragma once

#include <functional>

#include "furrow/value.hpp"

namespace furrow {

/// One line of results.csv. Floats round-trip. Text that a spreadsheet would run as a formula gets a ' first.
void append_csv_line(std::string& text, const std::vector<Value>& row);

/// A value as plain text. `digits` limits a float's; 0 keeps them all.
std::string text_of(const Value& value, int digits = 0);

/// Gives each row of such lines, the header first. A cell that is a fraction becomes a double, and any other
/// text.
void read_results(std::string_view text, const std::function<void(const std::vector<Value>&)>& take);

}  // namespace furrow
