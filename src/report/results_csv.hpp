#pragma once

#include "furrow/value.hpp"

namespace furrow {

/// One line of results.csv. Floats round-trip. Text that a spreadsheet would run as a formula gets a ' first.
std::string csv_line(const std::vector<Value>& row);

/// A value as plain text. `digits` limits a float's; 0 keeps them all.
std::string text_of(const Value& value, int digits = 0);

}  // namespace furrow
