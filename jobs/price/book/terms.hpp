// From a row's cells to a contract.
#pragma once

#include "price/book/assets.hpp"
#include "price/method.hpp"

namespace furrow::jobs::price {

/// Its product, model, type, maturity and exercise.
Contract contract_in(const Row& row, const std::optional<Moment>& today);

/// Adds the rest of a row that has one asset, flat figures of its own and evenly spaced dates.
void read_flat_terms(const Row& row, Contract& contract);
/// Adds the rest of any row, and its Setting if it needs one.
void read_all_terms(const Row& row, const Underlyings& underlyings, const Surroundings& surroundings,
                    Contract& contract);
/// Whether the row's product or model needs the latter.
bool needs_setting(const Row& row, const Contract& contract);

/// Refuses a row that is past the method's limits.
void check_fit(const Row& row, const Contract& contract, const Method& method);

/// The column that says what the path has done before today. Empty if that does not matter.
std::string_view column_of_past(const Row& row, const Contract& contract);
std::vector<std::string> product_columns(const Contract& contract);

}  // namespace furrow::jobs::price
