#pragma once

#include <string_view>

#include "furrow/portable.hpp"

namespace furrow {

/// The CRC-32 of some bytes and then `more`, given that of the first ones. That of none is 0.
u32 extend_checksum(u32 checksum, std::string_view more);

}  // namespace furrow
