// A book's columns, and the check that no filled one is left unread.
#pragma once

#include "furrow/table.hpp"
#include "price/contract.hpp"

namespace furrow::jobs::price {

std::vector<Column> book_columns();

/// Whether a cell says that it has nothing to say: it is empty, a zero, or a word such as N/A.
bool is_void(std::string_view cell);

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
