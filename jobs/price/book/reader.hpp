// Reads a book's rows one by one, and keeps what must be said of the whole book.
#pragma once

#include <set>

#include "price/book/assets.hpp"
#include "price/book/columns.hpp"
#include "price/book/conventions.hpp"
#include "price/book/position.hpp"
#include "price/book/units.hpp"
#include "price/book/unknown_columns.hpp"
#include "price/book/unused_names.hpp"
#include "price/method.hpp"

namespace furrow::jobs::price {

/// What the readers of a book's parts share.
struct BookSource {
  const Method& method;
  const Surroundings& surroundings;
  const std::vector<Column>& columns;
  bool has_percent_signs;
};

class BookReader {
 public:
  /// From the first row that it will read.
  BookReader(const Row& first, const BookSource& source);

  /// All but its id.
  Contract read(const Row& as_written);
  /// Takes in what was seen in later rows of the same book.
  void absorb(const BookReader& later);

  [[nodiscard]] std::vector<std::string> defaulted() const { return {defaulted_.begin(), defaulted_.end()}; }
  /// The first of the underlyings that the market's file lacks. They may be misspelt, and so lose a dividend.
  [[nodiscard]] std::vector<std::string> unquoted() const;
  /// Kept only if the market has names with no spot.
  [[nodiscard]] const UsedNames& used_names() const { return used_names_; }
  [[nodiscard]] bool has_positions() const { return has_positions_; }
  [[nodiscard]] bool has_names() const { return has_names_; }

  /// The faults of whole columns, a line for each.
  [[nodiscard]] std::string faults(std::string_view file_name) const;

 private:
  void read_terms(const Row& row, Contract& contract);
  void note_defaults(const Row& row, const std::vector<std::string>& columns);
  /// Of a column that the book lacks.
  [[nodiscard]] bool takes_default(const Row& row, std::string_view column) const;

  const Method& method_;
  const Surroundings& surroundings_;
  SpecialTerms special_terms_;
  SettingColumns setting_columns_;
  UnknownColumns unknown_columns_;
  Conventions conventions_;
  RowInUnits units_;
  MixedUnits mixed_units_;
  MissingQuantities missing_quantities_;
  bool may_mix_units_;
  bool may_have_positions_;
  bool has_positions_ = false;
  bool has_names_ = false;
  std::set<u32> products_met_;
  std::set<std::string> defaulted_;
  std::set<std::string> unquoted_;
  UsedNames used_names_;
};

}  // namespace furrow::jobs::price
