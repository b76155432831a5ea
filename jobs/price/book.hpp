// Books: read from CSV, or generated.
#pragma once

#include <vector>

#include "furrow/table.hpp"
#include "price/contract.hpp"

namespace furrow::jobs::price {

inline constexpr u64 most_options = 10'000'000;

struct Book {
  std::vector<Contract> contracts;
  TableLayout layout;
};

/// `largest_deviation` is the limit on vol × √maturity.
Book read_book(const InputFile& file, const std::vector<std::string>& renames, double largest_deviation);

/// Calls with spots in [5, 30], strikes in [1, 100] and maturities in [0.25, 10], at a rate of 2% and a vol
/// of 30%. Each row depends on its number alone.
Book generate_book(u64 size);

/// Of all that the prices and results.csv depend on, and nothing else.
u64 hash_of(const Book& book);

}  // namespace furrow::jobs::price
