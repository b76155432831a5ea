// Numbers and text for people to read.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace furrow {

using TextRows = std::vector<std::vector<std::string>>;

/// "a, b, c and 900 more".
std::string listed(std::vector<std::string> names);

/// "0.42 s", "3m 20s", "5h 02m", "12d 04h" or "3.5 years".
std::string format_duration(double seconds);

/// "2.51e11 paths/s".
std::string format_rate(double rate, std::string_view item_name);

/// Rounded down, so that only what is finished shows 100%.
std::string format_percent(double share);

/// "1 rank" or "3 ranks".
std::string counted(std::size_t count, std::string_view noun);

/// With control characters, except `allowed`, as spaces: a user's text cannot drive the terminal.
std::string printable(std::string_view text, std::string_view allowed = {});

/// One word of a shell command.
std::string shell_word(std::string_view text);

/// Now, as 2026-01-31T12:00:00Z.
std::string timestamp();

}  // namespace furrow
