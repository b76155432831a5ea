// Books: read from CSV, or generated.
#pragma once

#include "price/contract.hpp"
#include "price/method.hpp"

namespace furrow::jobs::price {

struct Book {
  std::vector<Contract> contracts;
  Fields notes;  ///< Columns that were ignored or took a default, and names that the market lacks.
  bool has_positions = false;  ///< Whether it has a quantity, a multiplier or a side.
};

/// Throws InputError, which lists every bad row.
Book book_of(Options& options, const Method& method);

std::vector<Option> book_options();

}  // namespace furrow::jobs::price
