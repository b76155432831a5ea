#include "price/book/book.hpp"

#include <spdlog/fmt/fmt.h>

#include <atomic>
#include <bit>
#include <unordered_map>

#include "furrow/error.hpp"
#include "furrow/memory.hpp"
#include "furrow/parallel.hpp"
#include "price/book/identity.hpp"
#include "price/book/reader.hpp"
#include "price/pricer.hpp"

namespace furrow::jobs::price {
namespace {

constexpr u64 most_options = 10'000'000;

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

/// Reads on all cores, and gives the options its hashes. Nothing if the book has any fault.
std::optional<Book> read_sound_book(const TableInParts& table, const BookSource& source, Options& options) {
  Hash hash;
  Book book{large_vector<Contract>(table.rows()), {}};
  std::optional<BookReader> whole;
  const auto read_part = [&](u64 part, u64 /*end*/) -> InOrder {
    std::optional<BookReader> reader;
    u64 end = table.first_row(part);
    table.read_part(part, [&](const Row& row) {
      if (!reader) reader.emplace(row, source);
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
  if (!whole->unquoted().empty()) book.notes.emplace_back("unquoted_underlyings", whole->unquoted());
  if (const std::optional<Quotes>& quotes = source.surroundings.quotes) {
    const std::vector<std::string> unused = unused_names(*quotes, whole->used_names());
    if (!unused.empty()) book.notes.emplace_back("unused_underlyings", unused);
  }
  book.has_positions = whole->has_positions();

  options.set_input_hash("book", hash.value());
  if (book.has_positions || whole->has_names()) {
    Hash positions;
    for (const Contract& contract : book.contracts) add_position_to(positions, contract);
    options.set_input_hash("positions", positions.value());
  }
  return book;
}

/// Reads in order, since what is said of a row depends on those above it.
[[noreturn]] void refuse_book(const TableInParts& table, const BookSource& source,
                              std::string_view file_name) {
  std::optional<BookReader> reader;
  std::unordered_map<std::string, u64> line_of_id;
  u64 rows = 0;
  const auto read_row = [&](const Row& row) {
    if (!reader) reader.emplace(row, source);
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
  Surroundings surroundings;
  if (options.has("valuation-date")) surroundings.today = moment_of(options, "valuation-date", rules.format);
  if (options.has("market")) {
    surroundings.quotes.emplace(options.file("market"), rules.format, surroundings.today);
    // The book's hash has what its rows take of the market, so the file's own bytes do not count.
    options.set_input_hash("market", 0);
  }

  const u64 lines = lines_in(file.bytes);
  if (lines > 0 && lines - 1 <= most_options) require_room_for(lines - 1, method);

  const std::vector<Column> columns = book_columns(options.has("market"));
  const TableInParts table(file, columns, options.list("column"), rules);
  const BookSource source{method, surroundings, columns, file.bytes.find('%') != std::string::npos};
  std::optional<Book> book = read_sound_book(table, source, options);
  if (!book) refuse_book(table, source, file.name);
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
    if ((option.role == Option::Role::reading || option.name == "market") && options.has(option.name))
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
      {.name = "market",
       .placeholder = "FILE",
       .help =
           "CSV of the underlyings' quotes, with the columns underlying, quote, maturity, strike and value",
       .kind = Kind::file,
       .excludes = {"n-options"}},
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
       .help = "Today, and perhaps the time, for a book or a market with dates",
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
