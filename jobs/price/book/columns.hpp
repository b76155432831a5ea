// The columns of a book and of a market, and the check that no filled one is left unread.
#pragma once

#include "furrow/table.hpp"
#include "price/contract.hpp"

namespace furrow::jobs::price {

/// For a row that gives an autocall the terms of a barrier option.
inline constexpr std::string_view autocall_barriers =
    "an autocall's knock-in is observed at maturity only, and its levels are knock_in, coupon_barrier and "
    "autocall_level";

/// With a market, a book needs no spot and no rate.
std::vector<Column> book_columns(bool has_market);
std::vector<Column> market_columns();

/// The book's columns that a row's Terms cannot hold.
class SettingColumns {
 public:
  /// Takes the columns that `row`'s book has.
  explicit SettingColumns(const Row& row);

  [[nodiscard]] bool are_filled(const Row& row) const {
    return std::ranges::any_of(columns_, [&](std::string_view column) { return row.has(column); });
  }

 private:
  std::vector<std::string_view> columns_;
};

/// The book's columns that only some products or models read.
class SpecialTerms {
 public:
  /// Takes the columns that `row`'s book has.
  explicit SpecialTerms(const Row& row);

  /// Refuses a row with a term that its product and model do not read, unless it could not change the price.
  void check(const Row& row, const Contract& contract) const;

 private:
  struct Term {
    std::string column;
    bool is_of_model;
    u32 readers;  ///< A bit for each model, or for each product.
  };

  static void refuse(const Row& row, const Contract& contract, const Term& term);

  std::vector<Term> terms_;
};

}  // namespace furrow::jobs::price
