#include "price/terms.hpp"

#include <spdlog/fmt/fmt.h>

#include "price/european.hpp"
#include "price/plan.hpp"
#include "price/words.hpp"

namespace furrow::jobs::price {
namespace {

bool is_vanilla(std::string_view product) {
  return std::ranges::equal(product, std::string_view("vanilla"), {}, lowered) ||
         std::ranges::equal(product, std::string_view("plain vanilla"), {}, lowered);
}

/// The product or the model. The first is the default.
template <class List>
std::uint8_t kind_in(const Row& row, std::string_view column) {
  static const std::vector<std::string_view> names = List::names();
  const std::string_view text = row.text(column);
  const bool is_default = text.empty() || (column == "product" && (is_vanilla(text)));
  return is_default ? 0 : static_cast<std::uint8_t>(choice_in(row, column, names));
}

void read_fixings(const Row& row, Contract& contract) {
  if (!row.has("fixings")) {
    if (row.has("first_fixing") && row.number("first_fixing") != 0)
      row.refuse("first_fixing", "needs a number of fixings");
    return;
  }
  const double count = row.number("fixings");
  if (count < 1 || count > SobolSampler::most_steps || count != std::floor(count)) {
    row.refuse("fixings",
               fmt::format("is not a whole number from 1 to {}; leave it empty for continuous monitoring",
                           SobolSampler::most_steps));
  }
  contract.fixings = static_cast<u32>(count);
  contract.first_fixing = row.has("first_fixing") ? plain_number(row, "first_fixing", 0, contract.maturity)
                                                  : contract.maturity / count;
  if (count == 1 && contract.first_fixing != contract.maturity)
    row.refuse("first_fixing", "is not the maturity, as a single fixing must be");
}

bool is_past_unwatched_barrier(const Contract& contract) {
  return contract.fixings != 0 && with_product(contract, [&]<class Kind>(const Kind& kind) {
           if constexpr (std::is_same_v<Kind, Barrier>) {
             return kind.is_past(contract) && !kind.is_hit(contract);
           } else {
             return false;
           }
         });
}

}  // namespace

Contract contract_in(const Row& row, std::optional<Moment> today) {
  const std::string type = row.keyword("type");
  if (type != "call" && type != "c" && type != "put" && type != "p")
    row.refuse("type", "is neither call nor put");

  return {.id = {},
          .product = kind_in<Products>(row, "product"),
          .model = kind_in<Models>(row, "model"),
          .is_call = type[0] == 'c',
          .spot = plain_number(row, "spot", smallest_price, largest_price),
          .maturity = maturity_in(row, today),
          .rate = rate_in(row, "rate"),
          .dividend = dividend_in(row)};
}

void read_own_terms(const Row& row, Contract& contract) {
  contract.model_terms =
      with_model(contract, [&](const auto& kind) { return Parcel<4>::of(kind.read(row, contract)); });
  contract.product_terms = with_product(contract, [&](const auto& kind) {
    if (kind.needs_strike || row.has("strike"))
      contract.strike = plain_number(row, "strike", 0, largest_price);
    if (kind.watches_path) read_fixings(row, contract);
    Parcel<4> terms;
    std::copy_n(Parcel<6>::of(kind.read(row, contract)).numbers.items, 4, terms.numbers.items);
    return terms;
  });
}

void check_fit(const Row& row, const Contract& contract, const Method& method) {
  const Plan plan(contract, method);
  const double limit = largest_deviation(method.single_precision && is_plain_european(contract, method));
  const std::string_view years = row.has("maturity") ? "maturity" : "expiry";
  if (plan.model.deviation > limit) {
    row.refuse(
        contract.model == 0 ? "vol" : years,
        fmt::format("puts the vol times the root of the maturity above {:g}, the limit in this precision",
                    limit));
  }
  if (plan.schedule.steps() > SobolSampler::most_steps) {
    row.refuse(years, fmt::format("needs {} steps, and the limit is {}; lower --steps-per-year",
                                  plan.schedule.steps(), SobolSampler::most_steps));
  }
}

bool watches_path(const Contract& contract) {
  return with_product(contract, [](const auto& kind) { return kind.watches_path; });
}

std::vector<std::string> product_columns(const Contract& contract) {
  return with_product(contract, [](const auto& kind) { return kind.columns(); });
}

void add_to(Hash& hash, const Contract& row) {
  hash.add(row.id).add(u64{row.product}).add(u64{row.model}).add(u64{row.is_call}).add(u64{row.fixings});
  for (const double number :
       {row.spot, row.strike, row.maturity, row.rate, row.dividend, row.vol, row.first_fixing})
    hash.add(number);
  for (const double number : row.product_terms.numbers.items) hash.add(number);
  for (const double number : row.model_terms.numbers.items) hash.add(number);
  // Stored runs that took such a row for hit have the hash without this, so their work is never added to.
  if (is_past_unwatched_barrier(row)) hash.add("not hit");
}

}  // namespace furrow::jobs::price
