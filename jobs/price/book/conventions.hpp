// The columns that furrow reads only to check that a row means what furrow prices.
#pragma once

#include "furrow/table.hpp"

namespace furrow::jobs::price {

class Conventions {
 public:
  /// Takes the columns that `row`'s book has.
  Conventions(const Row& row, const std::optional<Moment>& today);

  /// `past_column` says what the path has done before today, if that matters.
  void check(const Row& row, std::string_view past_column) const;

 private:
  void check_dates(const Row& row, std::string_view past_column) const;

  std::optional<Moment> today_;
  std::vector<std::size_t> stated_;  ///< Places in the table of conventions.
  bool has_dates_;
};

}  // namespace furrow::jobs::price
