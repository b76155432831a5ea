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

  Index index;
  Barrier barrier;  ///< On the index, on the row's fixings. A level of 0: none.

  static bool has_barrier(const Row& row) {
    return !is_void(row.text("barrier")) || !is_void(row.text("barrier_type"));
  }

  static OnIndex read(const Row& row, const Terms& terms, Index index) {
    OnIndex option{{}, index, {}};
    if (!has_barrier(row)) return option;
    option.barrier = Barrier::read(row, terms);
    option.barrier.was_hit = is_yes(row, "barrier_hit");
    return option;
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
  static std::vector<std::string> columns() { return {"weights", "average"}; }

  static Basket read(const Row& row, const Terms& terms) {
    const bool is_geometric =
        !is_void(row.text("average")) && choice_in(row, "average", {"arithmetic", "geometric"}) == 1;
    return {OnIndex::read(row, terms, is_geometric ? Index::product : Index::sum)};
  }
};

struct SpreadOption : OnIndex {
  static constexpr const char* name = "spread";
  static std::vector<std::string> columns() { return {"weights"}; }

  static SpreadOption read(const Row& row, const Terms& terms) {
    return {OnIndex::read(row, terms, Index::sum)};
  }
};

}  // namespace furrow::jobs::price
