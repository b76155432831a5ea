// nlohmann's reader of CBOR recurses, and a checkpoint may be a stranger's.
#pragma once

#include <string_view>

namespace furrow {

/// Whether the bytes are one item as furrow writes them: not deeply nested, with no tag and no open length.
bool is_plain_cbor(std::string_view bytes);

}  // namespace furrow
