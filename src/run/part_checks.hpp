// What can be checked of the work that parts bring. Each check throws InputError, with the parts' names.
#pragma once

#include "run/task.hpp"
#include "work/combine.hpp"

namespace furrow {

/// The parts' work is in the task's numbers. `names` has each one's directory.
void check_parts(std::span<const PartWork> parts, std::span<const std::string> names, const Task& task);

}  // namespace furrow
