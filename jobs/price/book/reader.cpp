#include "price/book/reader.hpp"

#include "price/book/symbols.hpp"
#include "price/book/terms.hpp"

namespace furrow::jobs::price {

BookReader::BookReader(const Row& first, const BookSource& source)
    : method_(source.method),
      surroundings_(source.surroundings),
      special_terms_(first),
      setting_columns_(first),
      unknown_columns_(first),
      conventions_(first, surroundings_.today),
      units_(first, source.columns),
      mixed_units_(first),
      may_mix_units_(source.has_percent_signs || units_.states_any()),
      may_have_positions_(has_position_columns(first)) {
  note_defaults(first, {"id", "product", "model", "exercise", "dividend"});
}

Contract BookReader::read(const Row& as_written) {
  unknown_columns_.look_at(as_written);
  if (may_have_positions_) missing_quantities_.look_at(as_written);
  const Row& row = units_.view_of(as_written);
  Contract contract = contract_in(row, surroundings_.today);
  special_terms_.check(row, contract);
  conventions_.check(row, column_of_past(row, contract));
  if (products_met_.insert(contract.product.place()).second) note_defaults(row, product_columns(contract));
  read_terms(row, contract);
  check_symbols(row, contract, surroundings_.today);
  check_fit(row, contract, method_);
  if (may_mix_units_) mixed_units_.look_at(row);
  if (const std::optional<double> position = may_have_positions_ ? position_in(row) : std::nullopt) {
    contract.position = *position;
    has_positions_ = true;
  }
  return contract;
}

void BookReader::absorb(const BookReader& later) {
  unknown_columns_.absorb(later.unknown_columns_);
  mixed_units_.absorb(later.mixed_units_);
  missing_quantities_.absorb(later.missing_quantities_);
  used_names_.insert(later.used_names_.begin(), later.used_names_.end());
  defaulted_.insert(later.defaulted_.begin(), later.defaulted_.end());
  unquoted_.insert(later.unquoted_.begin(), later.unquoted_.end());
  has_positions_ = has_positions_ || later.has_positions_;
  has_names_ = has_names_ || later.has_names_;
}

std::vector<std::string> BookReader::unquoted() const {
  constexpr std::ptrdiff_t most_names_noted = 20;
  return {unquoted_.begin(), std::next(unquoted_.begin(), lesser(std::ssize(unquoted_), most_names_noted))};
}

std::string BookReader::faults(std::string_view file_name) const {
  std::string lines = mixed_units_.faults(file_name) + missing_quantities_.faults(file_name) +
                      unknown_columns_.faults(file_name);
  if (lines.ends_with('\n')) lines.pop_back();
  return lines;
}

void BookReader::read_terms(const Row& row, Contract& contract) {
  const std::optional<Quotes>& quotes = surroundings_.quotes;
  if (!quotes && !needs_setting(row, contract) && !setting_columns_.are_filled(row))
    return read_flat_terms(row, contract);
  const Underlyings underlyings(row, has_assets(contract), quotes ? &*quotes : nullptr);
  read_all_terms(row, underlyings, surroundings_, contract);
  has_names_ = has_names_ || !underlyings.name(0).empty();
  for (std::size_t asset = 0; asset < underlyings.size(); ++asset) {
    if (underlyings.is_unknown(asset)) unquoted_.emplace(underlyings.name(asset));
    if (quotes && !quotes->spotless().empty() && !underlyings.key(asset).empty())
      used_names_.try_emplace(underlyings.key(asset), underlyings.name(asset));
  }
}

void BookReader::note_defaults(const Row& row, const std::vector<std::string>& columns) {
  for (const std::string& column : columns) {
    if (!row.has_column(column) && takes_default(row, column)) defaulted_.insert(column);
  }
}

bool BookReader::takes_default(const Row& row, std::string_view column) const {
  if (column == "first_fixing") return row.has_column("fixings");
  if (column == "fixings") return !row.has_column("fixing_times") && !row.has_column("fixing_dates");
  if (column == "dividend") return !surroundings_.quotes && !row.has_column("dividend_curve");
  return column != "coupon_barrier";
}

}  // namespace furrow::jobs::price
