#include "price/book/position.hpp"

#include <spdlog/fmt/fmt.h>

#include "price/book/words.hpp"
#include "price/cells.hpp"

namespace furrow::jobs::price {
namespace {

constexpr double largest_quantity = 1e15;
/// Yahoo's chains call a contract for this many shares REGULAR.
constexpr double regular_contract = 100;

/// 1 for long, and -1 for short.
std::optional<double> side_in(const Row& row) {
  if (!row.has("side")) return std::nullopt;
  const std::string word = row.keyword("side");
  if (is_among(word, "long l buy b bought") || row.try_number("side") == 1.0) return 1;
  if (is_among(word, "short s sell sold sell-short") || row.try_number("side") == -1.0) return -1;
  // Some chains have the type under this header.
  const bool repeats_type = is_among(word, "call c put p") && row.keyword("type").starts_with(word.front());
  if (!repeats_type) row.refuse("side", "is neither long nor short");
  return std::nullopt;
}

std::optional<double> multiplier_in(const Row& row) {
  if (!row.has("multiplier")) return std::nullopt;
  if (row.try_number("multiplier") || row.keyword("multiplier") != "regular")
    return price_in(row, "multiplier");
  return row.has("quantity") ? std::optional(regular_contract) : std::nullopt;
}

}  // namespace

bool has_position_columns(const Row& row) {
  return row.has_column("quantity") || row.has_column("multiplier") || row.has_column("side");
}

std::optional<double> position_in(const Row& row) {
  const std::optional<double> side = side_in(row);
  const std::optional<double> multiplier = multiplier_in(row);
  if (!row.has("quantity") && !side && !multiplier) return std::nullopt;
  const double quantity =
      row.has("quantity") ? plain_number(row, "quantity", -largest_quantity, largest_quantity) : 1;
  if (quantity < 0 && side == 1.0) row.refuse("quantity", "is negative, but the side is long; correct one");
  // Exports that have both write a short position's quantity with its sign or without.
  return (quantity < 0 ? 1 : side.value_or(1)) * quantity * multiplier.value_or(1);
}

void MissingQuantities::look_at(const Row& row) {
  if (row.has("quantity")) {
    has_any_ = true;
  } else if (fault_.empty()) {
    fault_ = fmt::format(
        "line {}, {:.60}: the cell is empty, unlike others of its column; give every row a quantity, "
        "with 0 to leave it out of the total",
        row.line(), row.header("quantity"));
  }
}

void MissingQuantities::absorb(const MissingQuantities& later) {
  has_any_ = has_any_ || later.has_any_;
  if (fault_.empty()) fault_ = later.fault_;
}

std::string MissingQuantities::faults(std::string_view file_name) const {
  return has_any_ && !fault_.empty() ? fmt::format("{} {}\n", file_name, fault_) : "";
}

}  // namespace furrow::jobs::price
