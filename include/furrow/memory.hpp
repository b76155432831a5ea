#pragma once

#include <string_view>

namespace furrow {

/// Call it before taking much memory: past a cgroup's limit a process is killed, with no word of why. Throws
/// an InputError with the sizes if this rank cannot have `bytes` more. `what` needs them: "a book of 9000000
/// rows".
void require_memory(double bytes, std::string_view what);

}  // namespace furrow
