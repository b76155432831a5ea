// From a row's cells to a contract.
#pragma once

#include "furrow/hash.hpp"
#include "furrow/table.hpp"
#include "price/book/expiry.hpp"
#include "price/contract.hpp"
#include "price/method.hpp"

namespace furrow::jobs::price {

/// Its product and model, and the terms that every row has.
Contract contract_in(const Row& row, std::optional<Moment> today);
/// Adds the terms that depend on the product and the model.
void read_own_terms(const Row& row, Contract& contract);
/// Refuses a row that is past the method's limits.
void check_fit(const Row& row, const Contract& contract, const Method& method);

bool watches_path(const Contract& contract);
std::vector<std::string> product_columns(const Contract& contract);

/// All that the row's price and its line of results.csv depend on, and nothing else.
void add_to(Hash& hash, const Contract& row);

}  // namespace furrow::jobs::price
