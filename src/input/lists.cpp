#include "input/lists.hpp"

#include <algorithm>

#include "input/csv.hpp"

namespace furrow {
namespace {

bool is_gap(char c) { return c == ' ' || c == '\t' || c == '\n' || c == '\r'; }
bool parts_items(char c) { return is_gap(c) || c == ';' || c == '|'; }

/// Spaces around a pair's colon, or before a percent sign, lie within an item.
std::size_t item_size(std::string_view list) {
  for (std::size_t end = 0;;) {
    while (end < list.size() && !parts_items(list[end])) ++end;
    std::size_t next = end;
    while (next < list.size() && is_gap(list[next])) ++next;
    if (next == end || next == list.size()) return end;
    if (list[next] != ':' && list[next] != '%' && (end == 0 || list[end - 1] != ':')) return end;
    end = next;
  }
}

}  // namespace

bool may_have_parts(std::string_view cell) {
  return std::ranges::any_of(cell, [](char c) { return parts_items(c) || c == ':'; });
}

ListItem take_item(std::string_view& list) {
  std::string_view item = list.substr(0, item_size(list));
  list.remove_prefix(item.size());
  while (!list.empty() && parts_items(list.front())) list.remove_prefix(1);
  // The comma of "1.5, 2.5" is no decimal mark.
  if (item.ends_with(',')) item.remove_suffix(1);
  // The last, since a key may be a date with its time of day.
  const std::size_t colon = item.rfind(':');
  if (colon == std::string_view::npos) return {{}, item};
  return {trimmed(item.substr(0, colon)), trimmed(item.substr(colon + 1))};
}

}  // namespace furrow
