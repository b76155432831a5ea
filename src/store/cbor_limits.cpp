#include "store/cbor_limits.hpp"

#include <optional>
#include <vector>

#include "furrow/portable.hpp"

namespace furrow {
namespace {

/// The major types of RFC 8949.
enum class ItemType { count, negative, bytes, text, array, map, tag, simple };

struct ItemHead {
  ItemType type;
  u64 argument;
};

std::optional<ItemHead> take_head(std::string_view& bytes) {
  constexpr unsigned one_more_byte = 24;
  constexpr unsigned eight_more_bytes = 27;
  if (bytes.empty()) return std::nullopt;
  const unsigned first = static_cast<unsigned char>(bytes.front());
  bytes.remove_prefix(1);
  const unsigned low = first % 32;
  const auto type = static_cast<ItemType>(first / 32);
  if (low < one_more_byte) return ItemHead{type, low};
  const std::size_t more = std::size_t{1} << (low - one_more_byte);
  if (low > eight_more_bytes || more > bytes.size()) return std::nullopt;
  u64 argument = 0;
  for (const char byte : bytes.substr(0, more)) argument = argument << 8 | static_cast<unsigned char>(byte);
  bytes.remove_prefix(more);
  return ItemHead{type, argument};
}

}  // namespace

bool is_plain_cbor(std::string_view bytes) {
  constexpr std::size_t deepest = 32;
  for (std::vector<u64> items_left = {1}; !items_left.empty();) {
    if (items_left.back()-- == 0) {
      items_left.pop_back();
      continue;
    }
    const std::optional<ItemHead> head = take_head(bytes);
    if (!head || head->type == ItemType::tag || items_left.size() > deepest) return false;
    const auto [type, size] = *head;
    if (type < ItemType::bytes || type == ItemType::simple) continue;
    if (size > bytes.size()) return false;
    if (type <= ItemType::text) {
      bytes.remove_prefix(size);
    } else {
      items_left.push_back(type == ItemType::map ? 2 * size : size);
    }
  }
  return bytes.empty();
}

}  // namespace furrow
