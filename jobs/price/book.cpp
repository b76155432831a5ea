#include "price/book.hpp"

#include <spdlog/fmt/fmt.h>

#include <set>
#include <unordered_map>

#include "furrow/error.hpp"
#include "furrow/memory.hpp"
#include "price/columns.hpp"
#include "price/conventions.hpp"
#include "price/plan.hpp"
#include "price/symbols.hpp"
#include "price/terms.hpp"
#include "price/units.hpp"
#include "price/unknown_columns.hpp"

namespace furrow::jobs::price {
namespace {

constexpr u64 most_options = 10'000'000;

class BookReader {
 public:
  BookReader(const Row& first, const Method& method, std::optional<Moment> today, bool has_percent_signs)
      : method_(method),
        today_(today),
        special_terms_(first),
        unknown_columns_(first),
        conventions_(first, today),
        units_(first),
        mixed_units_(first),
        may_mix_units_(has_percent_signs || units_.states_any()) {
    note_defaults(first, {"id", "product", "model", "exercise", "dividend"});
  }

  Contract read(const Row& as_written) {
    unknown_columns_.look_at(as_written);
    const Row& row = units_.view_of(as_written);
    Contract contract = contract_in(row, today_);
    special_terms_.check(row, contract);
    conventions_.check(row, watches_path(contract));
    read_own_terms(row, contract);
    if (products_met_.insert(contract.product).second) note_defaults(row, product_columns(contract));
    check_symbols(row, contract, today_);
    check_fit(row, contract, method_);
    if (may_mix_units_) mixed_units_.look_at(row, contract);
    return contract;
  }

  [[nodiscard]] std::vector<std::string> defaulted() const { return {defaulted_.begin(), defaulted_.end()}; }

  /// The faults of whole columns, a line for each.
  [[nodiscard]] std::string faults(std::string_view file_name) const {
    std::string lines = mixed_units_.faults(file_name) + unknown_columns_.faults(file_name);
    if (lines.ends_with('\n')) lines.pop_back();
    return lines;
  }

 private:
  void note_defaults(const Row& row, const std::vector<std::string>& columns) {
    for (const std::string& column : columns) {
      const bool has_default = column != "first_fixing" || row.has_column("fixings");
      if (has_default && !row.has_column(column)) defaulted_.insert(column);
    }
  }

  const Method& method_;
  std::optional<Moment> today_;
  SpecialTerms special_terms_;
  UnknownColumns unknown_columns_;
  Conventions conventions_;
  RowInUnits units_;
  MixedUnits mixed_units_;
  bool may_mix_units_;
  std::set<std::uint8_t> products_met_;
  std::set<std::string> defaulted_;
};

u64 hash_of(const std::vector<Contract>& contracts) {
  Hash hash;
  for (const Contract& row : contracts) add_to(hash, row);
  return hash.value();
}

/// Before the rows are read, by the least that they could take.
void require_room_for(u64 rows, const Method& method) {
  const u64 plain = is_plain_european(Contract{}, method) ? rows : 0;
  require_memory(static_cast<double>(rows * sizeof(Contract)) + pricing_bytes(rows, plain, method),
                 fmt::format("a book of {} rows with these options", rows));
}

Book read_book(Options& options, const Method& method) {
  const InputFile& file = options.file("book");
  const TableRules rules{.format = table_format(options),
                         .ignored = options.list("ignore-column"),
                         .constants = options.list("set"),
                         .has_column_options = true,
                         .most_rows = most_options};
  std::optional<Moment> today;
  if (options.has("valuation-date")) today = moment_of(options, "valuation-date", rules.format);

  const auto lines = static_cast<u64>(std::ranges::count(file.bytes, '\n'));
  if (lines > 0 && lines - 1 <= most_options) require_room_for(lines - 1, method);

  Book book;
  std::optional<BookReader> reader;
  std::unordered_map<std::string, u64> line_of_id;
  u64 rows = 0;
  const auto read_row = [&](const Row& row) {
    if (!reader) {
      reader.emplace(row, method, today, file.bytes.find('%') != std::string::npos);
      book.contracts.reserve(lesser(most_options, lines));
      if (row.has_column("id")) line_of_id.reserve(book.contracts.capacity());
    }
    ++rows;
    std::string id = row.has("id") ? std::string(row.text("id")) : std::to_string(rows);
    if (row.has_column("id")) {
      if (const auto [first, is_new] = line_of_id.emplace(id, row.line()); !is_new)
        row.refuse("id", fmt::format("repeats the id {} of line {}", id, first->second));
    }
    book.contracts.push_back(reader->read(row));
    book.contracts.back().id = std::move(id);
  };
  // An unknown column is often why the rows are bad, so it is named first.
  const auto unknown = [&] { return reader ? reader->faults(file.name) : ""; };
  TableLayout layout;
  try {
    layout = read_table(file, book_columns(), options.list("column"), read_row, rules);
  } catch (const InputError& error) {
    if (unknown().empty()) throw;
    throw InputError(fmt::format("{}\n{}", unknown(), error.what()));
  }
  if (!unknown().empty()) throw InputError(unknown());

  options.set_input_hash("book", hash_of(book.contracts));
  if (!layout.ignored.empty()) book.notes.emplace_back("ignored_columns", layout.ignored);
  if (reader && !reader->defaulted().empty())
    book.notes.emplace_back("defaulted_columns", reader->defaulted());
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
  for (const Option& option : book_options()) {
    if (option.role == Option::Role::reading && options.has(option.name))
      options.refuse(option.name, "needs a --book");
  }
  const u64 size = options.count("n-options", 1, most_options);
  require_room_for(size, method);
  return generate_book(size);
}

std::vector<Option> book_options() {
  using Kind = Option::Kind;
  using Role = Option::Role;
  std::vector<Option> options = {
      {.name = "book",
       .placeholder = "FILE",
       .help =
           "CSV with the columns type, spot, strike, maturity, rate and vol; docs/price.md has the others",
       .kind = Kind::file},
      {.name = "column",
       .placeholder = "NAME=HEADER",
       .help = "Read the column NAME from the book's HEADER; HEADER#2 is the second of that name",
       .kind = Kind::list,
       .role = Role::reading},
      {.name = "set",
       .placeholder = "NAME=VALUE",
       .help = "A column that the book lacks, such as rate=4%",
       .kind = Kind::list,
       .role = Role::reading},
      {.name = "ignore-column",
       .placeholder = "HEADER",
       .help = "These columns hold no terms of the options",
       .kind = Kind::list,
       .role = Role::reading},
      {.name = "valuation-date",
       .placeholder = "DATE",
       .help = "Today, and perhaps the time, for a book with expiry dates",
       .role = Role::reading},
  };
  for (Option& option : table_options()) options.push_back(std::move(option));
  for (Option& option : options) {
    if (option.role == Role::reading) option.excludes = {"n-options"};
  }
  options.push_back({.name = "n-options",
                     .placeholder = "N",
                     .help = "Without a book, generate this many calls",
                     .fallback = "1000",
                     .excludes = {"book"}});
  return options;
}

}  // namespace furrow::jobs::price
