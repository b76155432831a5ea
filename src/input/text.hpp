// Turns a file's bytes into UTF-8.
#pragma once

#include "furrow/table.hpp"

namespace furrow {

/// decode_text without a copy of a file that is UTF-8 already. Any other is converted into `storage`.
std::string_view text_of(const InputFile& file, const TableFormat& format, std::string& storage);

}  // namespace furrow
