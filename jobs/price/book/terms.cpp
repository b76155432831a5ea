#include "price/book/terms.hpp"

#include <spdlog/fmt/fmt.h>

#include "price/book/words.hpp"
#include "price/european.hpp"

namespace furrow::jobs::price {
namespace {

bool is_vanilla(std::string_view product) {
  return std::ranges::equal(product, std::string_view("vanilla"), {}, lowered) ||
         std::ranges::equal(product, std::string_view("plain vanilla"), {}, lowered);
}

/// The product or the model. The first is the default.
template <class List>
List kind_in(const Row& row, std::string_view column) {
  static const std::vector<std::string_view> names = List::names();
  const std::string_view text = row.text(column);
  const bool is_default = text.empty() || (column == "product" && (is_vanilla(text)));
  return List::blank(is_default ? 0 : static_cast<u32>(choice_in(row, column, names)));
}

void read_fixings(const Row& row, Contract& contract) {
  if (!row.has("fixings")) {
    if (row.has("first_fixing") && row.number("first_fixing") != 0)
      row.refuse("first_fixing", "needs a number of fixings");
    return;
  }
  const double count = row.number("fixings");
  if (count < 1 || count > most_steps || count != std::floor(count)) {
    row.refuse("fixings",
               fmt::format("is not a whole number from 1 to {}; leave it empty for continuous monitoring",
                           most_steps));
  }
  contract.fixings = static_cast<u32>(count);
  contract.first_fixing = row.has("first_fixing") ? plain_number(row, "first_fixing", 0, contract.maturity)
                                                  : contract.maturity / count;
  if (count == 1 && contract.first_fixing != contract.maturity)
    row.refuse("first_fixing", "is not the maturity, as a single fixing must be");
}

bool is_past_unwatched_barrier(const Contract& contract) {
  if (!contract.product.is<Barrier>()) return false;
  const auto& barrier = contract.product.as<Barrier>();
  return barrier.is_past(contract) && !barrier.is_hit(contract);
}

}  // namespace

Contract contract_in(const Row& row, std::optional<Moment> today) {
  const std::string type = row.keyword("type");
  if (type != "call" && type != "c" && type != "put" && type != "p")
    row.refuse("type", "is neither call nor put");

  const auto product = kind_in<AnyProduct>(row, "product");
  const auto model = kind_in<AnyModel>(row, "model");
  const Terms terms{.is_call = type[0] == 'c',
                    .spot = plain_number(row, "spot", smallest_price, largest_price),
                    .maturity = maturity_in(row, today),
                    .rate = rate_in(row, "rate"),
                    .dividend = dividend_in(row)};
  return {terms, {}, product, model};
}

void read_own_terms(const Row& row, Contract& contract) {
  contract.model = contract.model.visit([&](const auto& kind) { return AnyModel(kind.read(row, contract)); });
  contract.product = contract.product.visit([&](const auto& kind) {
    if (kind.needs_strike || row.has("strike"))
      contract.strike = plain_number(row, "strike", 0, largest_price);
    if (kind.watches_path) read_fixings(row, contract);
    return AnyProduct(kind.read(row, contract));
  });
}

void check_fit(const Row& row, const Contract& contract, const Method& method) {
  const bool is_black_scholes = contract.model.is<BlackScholes>();
  const ModelTraits model = contract.model.visit([&](const auto& kind) { return kind.traits(contract); });
  const double limit = largest_deviation(method.single_precision && method.is_plain() && is_black_scholes &&
                                         contract.product.is<European>());
  const std::string_view years = row.has("maturity") ? "maturity" : "expiry";
  if (model.deviation > limit) {
    row.refuse(
        is_black_scholes ? "vol" : years,
        fmt::format("puts the vol times the root of the maturity above {:g}, the limit in this precision",
                    limit));
  }
  const double steps = std::ceil(static_cast<double>(method.steps_per_year.value_or(0)) * contract.maturity);
  const bool takes_steps =
      model.steps_per_year != 0 || (contract.product.is<Asian>() && contract.fixings == 0);
  if (takes_steps && steps > most_steps)
    row.refuse(years, fmt::format("needs {:.0f} steps, and the limit is {}; lower --steps-per-year", steps,
                                  most_steps));
}

bool watches_path(const Contract& contract) {
  return contract.product.visit([](const auto& kind) { return kind.watches_path; });
}

std::vector<std::string> product_columns(const Contract& contract) {
  return contract.product.visit([](const auto& kind) { return kind.columns(); });
}

void add_to(Hash& hash, const Contract& row) {
  hash.add(row.id)
      .add(u64{row.product.place()})
      .add(u64{row.model.place()})
      .add(u64{row.is_call})
      .add(u64{row.fixings});
  for (const double number :
       {row.spot, row.strike, row.maturity, row.rate, row.dividend, row.vol, row.first_fixing})
    hash.add(number);
  const auto numbers = [](const auto& kind) { return kind.numbers(); };
  for (const double number : row.product.visit(numbers)) hash.add(number);
  for (const double number : row.model.visit(numbers)) hash.add(number);
  // Stored runs that took such a row for hit have the hash without this, so their work is never added to.
  if (is_past_unwatched_barrier(row)) hash.add("not hit");
}

}  // namespace furrow::jobs::price
