// Calls and puts on one figure of several assets' prices, which is their index.
#pragma once

#include "price/products/barrier.hpp"

namespace furrow::jobs::price {

enum class Index : std::uint8_t {
  highest,
  lowest,
  sum,      ///< Of weight × price.
  product,  ///< Of price to the power of the weight.
};

struct OnIndex : Product {
  static constexpr bool has_assets = true;
  static std::vector<std::string> columns() { return Barrier::columns(); }

  Index index;
  Barrier barrier;  ///< On the index, on the row's fixings. A level of 0: none.

  static OnIndex read(const Row& row, const Terms& terms, Index index) {
    const bool has_barrier = row.try_number("barrier").value_or(0) != 0;
    return {{}, index, has_barrier ? Barrier::read(row, terms) : Barrier{}};
  }

  [[nodiscard]] std::array<double, 4> numbers() const { return barrier.numbers(); }
};

struct BestOf : OnIndex {
  static constexpr const char* name = "best-of";

  static BestOf read(const Row& row, const Terms& terms) {
    return {OnIndex::read(row, terms, Index::highest)};
  }
};

struct WorstOf : OnIndex {
  static constexpr const char* name = "worst-of";

  static WorstOf read(const Row& row, const Terms& terms) {
    return {OnIndex::read(row, terms, Index::lowest)};
  }
};

struct Basket : OnIndex {
  static constexpr const char* name = "basket";

  static Basket read(const Row& row, const Terms& terms) {
    const bool is_geometric =
        row.has("average") && choice_in(row, "average", {"arithmetic", "geometric"}) == 1;
    return {OnIndex::read(row, terms, is_geometric ? Index::product : Index::sum)};
  }
};

struct SpreadOption : OnIndex {
  static constexpr const char* name = "spread";

  static SpreadOption read(const Row& row, const Terms& terms) {
    return {OnIndex::read(row, terms, Index::sum)};
  }
};

}  // namespace furrow::jobs::price
