#include "price/book.hpp"

#include <spdlog/fmt/fmt.h>

#include <set>
#include <unordered_map>

#include "furrow/error.hpp"
#include "price/european.hpp"
#include "price/plan.hpp"

namespace furrow::jobs::price {
namespace {

constexpr u64 most_options = 10'000'000;
constexpr double longest_maturity = 100;
constexpr double days_in_year = 365;

std::vector<Column> book_columns() {
  std::vector<Column> columns = {
      {.name = "id"},
      {.name = "product"},
      {.name = "model"},
      {.name = "exercise", .aliases = {"exercise_style", "exercise_type", "style"}},
      {.name = "type", .required = true},
      {.name = "spot", .required = true, .numeric = true},
      {.name = "strike", .numeric = true},
      {.name = "maturity", .numeric = true},
      {.name = "expiry"},
      {.name = "rate", .required = true, .numeric = true},
      {.name = "dividend", .numeric = true, .aliases = {"dividend_yield", "dividends", "div"}},
      {.name = "vol", .numeric = true, .aliases = {"volatility"}},
      {.name = "fixings", .numeric = true},
      {.name = "first_fixing", .numeric = true},
  };
  for (const auto& kinds : {Products::columns(), Models::columns()}) {
    for (const std::vector<std::string>& names : kinds) {
      for (const std::string& name : names) columns.push_back({.name = name, .numeric = true});
    }
  }
  return columns;
}

/// The product or the model. The first is the default, unless the row has terms that only another would read.
template <class List>
std::uint8_t kind_in(const Row& row, std::string_view column) {
  static const std::vector<std::string_view> names = List::names();
  static const std::vector<std::vector<std::string>> columns = List::columns();
  if (row.has(column)) return static_cast<std::uint8_t>(choice_in(row, column, names));
  for (std::size_t kind = 1; kind < names.size(); ++kind) {
    // A book's "cash" or "average" may be about something else, so one such cell alone is no evidence.
    if (columns[kind].size() > 1 && row.has(columns[kind][0]) && row.has(columns[kind][1])) {
      row.refuse(columns[kind][0],
                 fmt::format("is for the {0} {1}, but the row names no {0}", column, names[kind]));
    }
  }
  return 0;
}

class BookReader {
 public:
  BookReader(const Method& method, std::optional<i64> today) : method_(method), today_(today) {}

  Contract read(const Row& row) {
    if (row.has("exercise") && row.keyword("exercise") != "european" && row.keyword("exercise") != "e") {
      row.refuse("exercise", "is not covered; furrow prices no early exercise");
    }
    const std::string type = row.keyword("type");
    if (type != "call" && type != "c" && type != "put" && type != "p")
      row.refuse("type", "is neither call nor put");

    Contract contract{.id = {},
                      .product = kind_in<Products>(row, "product"),
                      .model = kind_in<Models>(row, "model"),
                      .is_call = type[0] == 'c',
                      .spot = plain_number(row, "spot", smallest_price, largest_price),
                      .maturity = maturity_in(row),
                      .rate = rate_in(row, "rate"),
                      .dividend = row.has("dividend") ? rate_in(row, "dividend") : 0};
    contract.model_terms =
        with_model(contract, [&](const auto& kind) { return Parcel<4>::of(kind.read(row, contract)); });
    contract.product_terms = with_product(contract, [&](const auto& kind) {
      if (kind.needs_strike || row.has("strike"))
        contract.strike = plain_number(row, "strike", 0, largest_price);
      if (kind.watches_path) read_fixings(row, contract);
      note_defaults(row, kind.columns());
      Parcel<4> terms;
      std::copy_n(Parcel<6>::of(kind.read(row, contract)).numbers.items, 4, terms.numbers.items);
      return terms;
    });
    note_defaults(row, {"id", "product", "model", "exercise", "dividend"});
    check_fit(row, contract);
    return contract;
  }

  [[nodiscard]] std::vector<std::string> defaulted() const { return {defaulted_.begin(), defaulted_.end()}; }

 private:
  [[nodiscard]] double maturity_in(const Row& row) const {
    if (!row.has("expiry") || (row.has("maturity") && !today_)) {
      const std::string_view text = row.text("maturity");
      if (std::count(text.begin(), text.end(), '-') + std::count(text.begin(), text.end(), '/') >= 2) {
        row.refuse("maturity", "is a date, not years; add --column expiry=maturity and --valuation-date");
      }
      return plain_number(row, "maturity", 0, longest_maturity);
    }
    if (!today_) row.refuse("expiry", "needs --valuation-date");
    const double years = static_cast<double>(row.date("expiry") - *today_) / days_in_year;
    if (years < 0) row.refuse("expiry", "is before the valuation date");
    if (years > longest_maturity)
      row.refuse("expiry", fmt::format("is more than {:g} years away", longest_maturity));
    if (row.has("maturity") && std::fabs(row.number("maturity") - years) > 0.01) {
      row.refuse("maturity", fmt::format("contradicts the expiry, which is {:.4f} years away", years));
    }
    return years;
  }

  void read_fixings(const Row& row, Contract& contract) {
    note_defaults(row, {"fixings"});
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
    note_defaults(row, {"first_fixing"});
    contract.first_fixing = row.has("first_fixing") ? plain_number(row, "first_fixing", 0, contract.maturity)
                                                    : contract.maturity / count;
    if (count == 1 && contract.first_fixing != contract.maturity)
      row.refuse("first_fixing", "is not the maturity, as a single fixing must be");
  }

  void check_fit(const Row& row, const Contract& contract) const {
    const Plan plan(contract, method_);
    const double limit = largest_deviation(method_.single_precision && is_plain_european(contract, method_));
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

  void note_defaults(const Row& row, const std::vector<std::string>& columns) {
    for (const std::string& column : columns) {
      if (!row.has_column(column)) defaulted_.insert(column);
    }
  }

  const Method& method_;
  std::optional<i64> today_;
  std::set<std::string> defaulted_;
};

/// Of all that the prices and results.csv depend on, and nothing else.
u64 hash_of(const std::vector<Contract>& contracts) {
  Hash hash;
  for (const Contract& row : contracts) {
    hash.add(row.id).add(u64{row.product}).add(u64{row.model}).add(u64{row.is_call}).add(u64{row.fixings});
    for (const double number :
         {row.spot, row.strike, row.maturity, row.rate, row.dividend, row.vol, row.first_fixing})
      hash.add(number);
    for (const double number : row.product_terms.numbers.items) hash.add(number);
    for (const double number : row.model_terms.numbers.items) hash.add(number);
  }
  return hash.value();
}

Book read_book(Options& options, const Method& method) {
  const InputFile& file = options.file("book");
  BookReader reader(
      method, options.has("valuation-date") ? std::optional(options.date("valuation-date")) : std::nullopt);
  Book book;
  book.contracts.reserve(
      lesser<u64>(most_options, static_cast<u64>(std::count(file.bytes.begin(), file.bytes.end(), '\n'))));
  std::unordered_map<std::string, u64> line_of_id;
  u64 rows = 0;
  const TableLayout layout = read_table(file, book_columns(), options.list("column"), [&](const Row& row) {
    if (++rows > most_options)
      throw InputError(fmt::format("{} has more than {} options; split it", file.name, most_options));
    std::string id = row.has("id") ? std::string(row.text("id")) : std::to_string(rows);
    if (const auto [first, is_new] = line_of_id.emplace(id, row.line()); !is_new) {
      row.refuse("id", fmt::format("repeats the id {} of line {}", id, first->second));
    }
    book.contracts.push_back(reader.read(row));
    book.contracts.back().id = std::move(id);
  });
  options.set_input_hash("book", hash_of(book.contracts));
  if (!layout.ignored.empty()) book.notes.emplace_back("ignored_columns", layout.ignored);
  if (!reader.defaulted().empty()) book.notes.emplace_back("defaulted_columns", reader.defaulted());
  return book;
}

/// Calls with spots in [5, 30], strikes in [1, 100] and maturities in [0.25, 10], at a rate of 2% and a vol
/// of 30%. Each row depends on its number alone.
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

}  // namespace

Book book_of(Options& options, const Method& method) {
  if (options.has("book")) return read_book(options, method);
  for (const char* name : {"column", "valuation-date"}) {
    if (options.has(name)) options.refuse(name, "needs a --book");
  }
  return generate_book(options.count("n-options", 1, most_options));
}

std::vector<Option> book_options() {
  using Kind = Option::Kind;
  using Role = Option::Role;
  return {
      {.name = "book",
       .placeholder = "FILE",
       .help =
           "CSV with the columns type, spot, strike, maturity, rate and vol; docs/price.md has the others",
       .kind = Kind::file},
      {.name = "column",
       .placeholder = "NAME=HEADER",
       .help = "Read the column NAME from the book's HEADER",
       .kind = Kind::list,
       .role = Role::reading,
       .excludes = {"n-options"}},
      {.name = "valuation-date",
       .placeholder = "DATE",
       .help = "Today, for a book with expiry dates",
       .role = Role::reading,
       .excludes = {"n-options"}},
      {.name = "n-options",
       .placeholder = "N",
       .help = "Without a book, generate this many calls",
       .fallback = "1000",
       .excludes = {"book"}},
  };
}

}  // namespace furrow::jobs::price
