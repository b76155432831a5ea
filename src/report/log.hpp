// Everything that goes to stderr.
#pragma once

#include <string>

namespace furrow {

/// Makes spdlog's default logger write to stderr. Only rank 0 logs.
void set_up_log(bool is_root);

/// From any rank or thread.
void print_error(const std::string& message);

/// Shows a line that the next one, or any message, overwrites. Empty: clears it.
void show_transient_line(const std::string& line);

}  // namespace furrow
