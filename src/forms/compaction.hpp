// Closes the gaps that ended samples leave in a CPU thread's columns.
#pragma once

#include "furrow/portable.hpp"

namespace furrow::forms {

/// FormLaunch::Sampling::compact.
u32 compact_columns(const u32* has_ended, u32 count, u64* const* columns, u32 column_count);

}  // namespace furrow::forms
