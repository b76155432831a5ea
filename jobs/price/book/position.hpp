// How much of an option a row holds.
#pragma once

#include "furrow/table.hpp"

namespace furrow::jobs::price {

bool has_position_columns(const Row& row);

/// The quantity times the multiplier, and negative if it is short. Nothing if the row says none of these.
std::optional<double> position_in(const Row& row);

/// Finds a row with no quantity in a book whose other rows have one.
class MissingQuantities {
 public:
  void look_at(const Row& row);
  /// Takes in what was seen in later rows of the same book.
  void absorb(const MissingQuantities& later);

  /// A line, with its end, for the first such row.
  [[nodiscard]] std::string faults(std::string_view file_name) const;

 private:
  bool has_any_ = false;
  std::string fault_;
};

}  // namespace furrow::jobs::price
