#include "price/book.hpp"

#include <spdlog/fmt/fmt.h>

#include <unordered_map>

#include "furrow/error.hpp"
#include "furrow/random.hpp"

namespace furrow::jobs::price {
namespace {

// Within these limits no discount factor or scaled strike leaves a double's range.
constexpr double smallest_price = 1e-12;
constexpr double largest_price = 1e15;
constexpr double longest_maturity = 100;
// Above these, a bare number is far more likely to be a percentage that has lost its sign.
constexpr double largest_bare_vol = 5;
constexpr double largest_rate = 1;

const std::vector<Column>& book_columns() {
  static const std::vector<Column> columns = {
      {.name = "id"},
      {.name = "product"},
      {.name = "model"},
      {.name = "exercise"},
      {.name = "type", .required = true},
      {.name = "spot", .required = true, .numeric = true},
      {.name = "strike", .required = true, .numeric = true},
      {.name = "maturity", .required = true, .numeric = true},
      {.name = "rate", .required = true, .numeric = true},
      {.name = "dividend", .numeric = true, .aliases = {"dividend_yield", "dividends", "div"}},
      {.name = "vol", .required = true, .numeric = true, .aliases = {"volatility"}},
  };
  return columns;
}

double number_between(const Row& row, std::string_view column, double least, double most) {
  const double value = row.number(column);
  if (value < least || value > most)
    row.refuse(column, fmt::format("is not between {:g} and {:g}", least, most));
  return value;
}

double plain_number(const Row& row, std::string_view column, double least, double most) {
  if (row.text(column).ends_with('%')) row.refuse(column, "is a percentage; write the number itself");
  return number_between(row, column, least, most);
}

double yearly_fraction(const Row& row, std::string_view column, double largest_bare) {
  const double value = row.number(column);
  if (std::fabs(value) >= largest_bare && !row.text(column).ends_with('%')) {
    row.refuse(column, fmt::format("is {:g}%; write {:g} or {:g}%", value * 100, value / 100, value));
  }
  return value;
}

double rate_in(const Row& row, std::string_view column) {
  yearly_fraction(row, column, largest_rate);
  return number_between(row, column, -largest_rate, largest_rate);
}

void expect(const Row& row, std::string_view column, std::string_view only) {
  if (row.has(column) && row.keyword(column) != only) {
    row.refuse(column, fmt::format("is not covered; furrow prices only {}", only));
  }
}

Contract read_contract(const Row& row, double largest_deviation) {
  expect(row, "product", "european");
  expect(row, "model", "black-scholes");
  expect(row, "exercise", "european");
  const std::string type = row.keyword("type");
  if (type != "call" && type != "c" && type != "put" && type != "p")
    row.refuse("type", "is neither call nor put");

  Contract contract{.id = std::string(row.text("id")),
                    .is_call = type[0] == 'c',
                    .spot = plain_number(row, "spot", smallest_price, largest_price),
                    .strike = plain_number(row, "strike", 0, largest_price),
                    .maturity = plain_number(row, "maturity", 0, longest_maturity),
                    .rate = rate_in(row, "rate"),
                    .dividend = row.has("dividend") ? rate_in(row, "dividend") : 0,
                    .vol = yearly_fraction(row, "vol", largest_bare_vol)};
  if (contract.vol < 0) row.refuse("vol", "is negative");
  if (contract.vol * sqrt(contract.maturity) > largest_deviation) {
    row.refuse("vol", fmt::format("times the root of the maturity is above {:g}, the limit in this precision",
                                  largest_deviation));
  }
  return contract;
}

}  // namespace

Book read_book(const InputFile& file, const std::vector<std::string>& renames, double largest_deviation) {
  Book book;
  std::unordered_map<std::string, u64> line_of_id;
  u64 rows = 0;
  book.layout = read_table(file, book_columns(), renames, [&](const Row& row) {
    if (++rows > most_options) {
      throw InputError(fmt::format("{} has more than {} options; split it", file.name, most_options));
    }
    std::string id = row.has("id") ? std::string(row.text("id")) : std::to_string(rows);
    if (const auto [first, is_new] = line_of_id.emplace(id, row.line()); !is_new) {
      row.refuse("id", fmt::format("repeats the id {} of line {}", id, first->second));
    }
    book.contracts.push_back(read_contract(row, largest_deviation));
    book.contracts.back().id = std::move(id);
  });
  return book;
}

Book generate_book(u64 size) {
  const u64 key = stream_key(0, "generated book");
  const auto between = [](u32 word, double least, double most) {
    return least + (most - least) * uniform(word);
  };
  Book book;
  book.contracts.reserve(size);
  for (u64 row = 1; row <= size; ++row) {
    const RandomWords words = philox(key, row, 0);
    book.contracts.push_back({.id = std::to_string(row),
                              .spot = between(words[0], 5, 30),
                              .strike = between(words[1], 1, 100),
                              .maturity = between(words[2], 0.25, 10),
                              .rate = 0.02,
                              .vol = 0.3});
  }
  return book;
}

u64 hash_of(const Book& book) {
  Hash hash;
  for (const Contract& contract : book.contracts) {
    hash.add(contract.id).add(u64{contract.is_call}).add(contract.spot).add(contract.strike);
    hash.add(contract.maturity).add(contract.rate).add(contract.dividend).add(contract.vol);
  }
  return hash.value();
}

}  // namespace furrow::jobs::price
