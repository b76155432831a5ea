// Finds the terms that a cell of text names.
#pragma once

#include "furrow/table.hpp"

namespace furrow::jobs::price {

struct CellTerms {
  bool is_of_terms = false;     ///< Whether the cell has terms' words and nothing else.
  bool depends_on_row = false;  ///< Whether it names any term, which another row may lack.
  /// Set if it names a term that the row lacks: that term's column, or nothing if furrow has none for it.
  std::optional<std::string_view> unsaid{};
};

CellTerms terms_in(const Row& row, std::string_view cell);

}  // namespace furrow::jobs::price
