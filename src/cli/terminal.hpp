// Everything that goes to stdout or stderr.
#pragma once

#include "furrow/run.hpp"

namespace furrow {

/// To stdout. Throws if that cannot take it.
void print(const std::string& text);

/// A line of the log, with the time.
void print_message(const Message& message);

/// From any rank or thread.
void print_error(const std::string& message);

/// Shows a line that the next one, or any other output, overwrites. Empty: clears it.
void show_transient_line(const std::string& line);

/// Whether a person is likely to see stderr. Under mpirun it is a pipe to the parent, whose own stderr tells.
bool stderr_reaches_terminal();

}  // namespace furrow
