#pragma once

#include "python/text.hpp"

namespace furrow::binding {

/// The part of furrow._core for users' functions: their jobs, and what the interpreter calls.
void bind_functions(nb::module_& core);

}  // namespace furrow::binding
