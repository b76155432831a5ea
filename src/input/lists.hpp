// The items of a cell that holds a list, such as "0.5:7; 1.5:7" or "100|105".
#pragma once

#include <string_view>

namespace furrow {

struct ListItem {
  std::string_view key;  ///< Empty unless the item is a pair.
  std::string_view value;
};

/// False for a cell that is one plain item, as most are.
bool may_have_parts(std::string_view cell);

/// Removes the first item from `list`, and returns it. `list` is left empty after the last.
ListItem take_item(std::string_view& list);

template <class Visit>
void for_each_item(std::string_view list, const Visit& visit) {
  while (!list.empty()) visit(take_item(list));
}

}  // namespace furrow
