#include "price/book/book.hpp"

#include <spdlog/fmt/fmt.h>

#include <atomic>
#include <bit>
#include <set>
#include <unordered_map>

#include "furrow/error.hpp"
#include "furrow/memory.hpp"
#include "furrow/parallel.hpp"
#include "price/book/columns.hpp"
#include "price/book/conventions.hpp"
#include "price/book/symbols.hpp"
#include "price/book/terms.hpp"
#include "price/book/units.hpp"
#include "price/book/unknown_columns.hpp"
#include "price/pricer.hpp"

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
    if (products_met_.insert(contract.product.place()).second) note_defaults(row, product_columns(contract));
    check_symbols(row, contract, today_);
    check_fit(row, contract, method_);
    if (may_mix_units_) mixed_units_.look_at(row, contract);
    return contract;
  }

  /// Takes in what was seen in later rows of the same book.
  void absorb(const BookReader& later) {
    unknown_columns_.absorb(later.unknown_columns_);
    mixed_units_.absorb(later.mixed_units_);
    defaulted_.insert(later.defaulted_.begin(), later.defaulted_.end());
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
  std::set<u32> products_met_;
  std::set<std::string> defaulted_;
};

/// Makes a reader from the first row that it will read.
using MakeReader = std::function<BookReader(const Row&)>;

/// `number` counts from 1.
std::string id_of(const Row& row, u64 number) {
  const std::string_view id = row.text("id");
  return id.empty() ? std::to_string(number) : std::string(id);
}

bool repeats_an_id(const std::vector<Contract>& contracts) {
  // An open hash table of row numbers, from 1, that is half full at most.
  std::vector<u32> slots = large_vector<u32>(std::bit_ceil(2 * contracts.size()));
  std::atomic<bool> repeats = false;
  for_each_block(contracts.size(), [&](u64 begin, u64 end) {
    for (u64 row = begin; row < end && !repeats; ++row) {
      const std::string& id = contracts[row].id;
      for (u64 place = std::hash<std::string>()(id); !repeats; ++place) {
        u32 held = 0;
        if (std::atomic_ref(slots[place & (slots.size() - 1)])
                .compare_exchange_strong(held, static_cast<u32>(row + 1)))
          break;
        if (contracts[held - 1].id == id) repeats = true;
      }
    }
  });
  return repeats;
}

/// Reads on all cores. Nothing if the book has any fault.
std::optional<Book> read_sound_book(const TableInParts& table, const MakeReader& make_reader, Hash& hash) {
  Book book{large_vector<Contract>(table.rows()), {}};
  std::optional<BookReader> whole;
  const auto read_part = [&](u64 part, u64 /*end*/) -> InOrder {
    std::optional<BookReader> reader;
    u64 end = table.first_row(part);
    table.read_part(part, [&](const Row& row) {
      if (!reader) reader.emplace(make_reader(row));
      Contract& contract = book.contracts[end++] = reader->read(row);
      contract.id = id_of(row, end);
    });
    return [&, part, end, seen = std::move(reader).value()] {
      for (u64 row = table.first_row(part); row < end; ++row) add_to(hash, book.contracts[row]);
      if (whole) return whole->absorb(seen);
      whole.emplace(seen);
    };
  };
  try {
    for_each_block_in_order(table.parts(), read_part, 1);
  } catch (const InputError&) {
    return std::nullopt;
  }
  const bool has_ids = std::ranges::count(table.layout().absent, "id") == 0;
  if (!whole || !whole->faults("").empty() || (has_ids && repeats_an_id(book.contracts))) return std::nullopt;

  if (!table.layout().ignored.empty()) book.notes.emplace_back("ignored_columns", table.layout().ignored);
  if (!whole->defaulted().empty()) book.notes.emplace_back("defaulted_columns", whole->defaulted());
  return book;
}

/// Reads in order, since what is said of a row depends on those above it.
[[noreturn]] void refuse_book(const TableInParts& table, const MakeReader& make_reader,
                              std::string_view file_name) {
  std::optional<BookReader> reader;
  std::unordered_map<std::string, u64> line_of_id;
  u64 rows = 0;
  const auto read_row = [&](const Row& row) {
    if (!reader) reader.emplace(make_reader(row));
    ++rows;
    if (row.has_column("id")) {
      if (const auto [first, is_new] = line_of_id.emplace(id_of(row, rows), row.line()); !is_new)
        row.refuse("id", fmt::format("repeats the id {} of line {}", first->first, first->second));
    }
    reader->read(row);
  };
  // An unknown column is often why the rows are bad, so it is named first.
  const auto unknown = [&] { return reader ? reader->faults(file_name) : ""; };
  try {
    table.read_all(read_row);
  } catch (const InputError& error) {
    if (unknown().empty()) throw;
    throw InputError(fmt::format("{}\n{}", unknown(), error.what()));
  }
  throw InputError(unknown());
}

u64 lines_in(std::string_view text) {
  constexpr u64 block_bytes = 1 << 20;
  std::atomic<u64> lines = 0;
  const auto count = [&](u64 begin, u64 end) {
    lines += static_cast<u64>(std::ranges::count(text.substr(begin, end - begin), '\n'));
  };
  for_each_block(text.size(), count, block_bytes);
  return lines;
}

/// Before the rows are read, by the least that they could take.
void require_room_for(u64 rows, const Method& method) {
  require_memory(static_cast<double>(rows * sizeof(Contract)) + pricing_bytes(rows, method),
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

  const u64 lines = lines_in(file.bytes);
  if (lines > 0 && lines - 1 <= most_options) require_room_for(lines - 1, method);

  const std::vector<Column> columns = book_columns();
  const TableInParts table(file, columns, options.list("column"), rules);
  const bool has_percent_signs = file.bytes.find('%') != std::string::npos;
  const MakeReader make_reader = [&](const Row& first) {
    return BookReader(first, method, today, has_percent_signs);
  };
  Hash hash;
  std::optional<Book> book = read_sound_book(table, make_reader, hash);
  if (!book) refuse_book(table, make_reader, file.name);
  options.set_input_hash("book", hash.value());
  return std::move(*book);
}

/// Calls with spots in [5, 30], strikes in [1, 100] and maturities in [0.25, 10], at a rate of 2% and a vol
/// of 30%. Each row depends on its number alone.
Book generate_book(u64 size) {
  const u64 key = stream_key(0, "generated book");
  const auto between = [](u32 word, double least, double most) {
    return least + (most - least) * uniform(word);
  };
  Book book{large_vector<Contract>(size), {}};
  for_each_block(size, [&](u64 begin, u64 end) {
    for (u64 row = begin; row < end; ++row) {
      const RandomWords words = philox(key, row + 1, 0);
      book.contracts[row] = {{.spot = between(words[0], 5, 30),
                              .strike = between(words[1], 1, 100),
                              .maturity = between(words[2], 0.25, 10),
                              .rate = 0.02,
                              .vol = 0.3},
                             std::to_string(row + 1),
                             {},
                             {}};
    }
  });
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
