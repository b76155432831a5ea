// A row's underlyings, and what the market's file says of them.
#pragma once

#include "price/book/quotes.hpp"

namespace furrow::jobs::price {

class Underlyings {
 public:
  /// There is one, unless the product `has_assets`. `quotes` is null without --market.
  Underlyings(const Row& row, bool has_assets, const Quotes* quotes);

  [[nodiscard]] std::size_t size() const { return keys_.size(); }
  /// As the row spells it. Empty if it has none.
  [[nodiscard]] std::string_view name(std::size_t asset) const { return names_[asset]; }
  [[nodiscard]] const std::string& key(std::size_t asset) const { return keys_[asset]; }
  /// Whether it has a name that the market's file lacks.
  [[nodiscard]] bool is_unknown(std::size_t asset) const;

  /// Null if the market has none.
  [[nodiscard]] const Quoted* find(std::size_t asset, Quote quote) const;
  /// Refuses the row if the market has none. `column` is the row's own for that quote.
  [[nodiscard]] const Quoted& require(std::size_t asset, Quote quote, std::string_view column) const;
  /// That of the currency which the row pays in.
  [[nodiscard]] const Quoted& rate(bool is_quanto) const;
  /// The upper triangle, by rows.
  [[nodiscard]] std::vector<double> correlations() const;

  /// For a fault of what the row takes from the market. `what` is such as "a vol curve", and `why` such as
  /// "ends too soon".
  [[noreturn]] void refuse(std::size_t asset, std::string_view what, std::string_view why) const;
  /// The cell that stands for the row in such a refusal.
  [[nodiscard]] std::string_view column() const;

 private:
  [[noreturn]] void refuse_missing(std::string_view column, std::string_view subject) const;

  const Row& row_;
  const Quotes* quotes_;
  std::vector<std::string_view> names_;
  std::vector<std::string> keys_;
};

}  // namespace furrow::jobs::price
