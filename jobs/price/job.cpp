#include "price/job.hpp"

#include "price/black_scholes.hpp"
#include "price/book.hpp"
#include "price/european.hpp"

namespace furrow::jobs {
namespace price {
namespace {

constexpr u64 most_paths = FixedSum::max_terms * paths_per_lane;

Book book_of(Options& options, bool single_precision) {
  if (!options.has("book")) return generate_book(options.count("n-options", 1, most_options));
  Book book = read_book(options.file("book"), options.list("column"), largest_deviation(single_precision));
  options.set_input_hash("book", hash_of(book));
  return book;
}

class PriceJob final : public Job {
 public:
  explicit PriceJob(Options& options)
      : single_precision_(options.choice("precision", {"f64", "f32"}) == "f32"),
        paths_(
            options.count_or_product("paths", "n-samples-per-thread", "n-threads-per-option", 2, most_paths)),
        book_(book_of(options, single_precision_)) {
    const u64 seed = options.seed("seed");
    lanes_.reserve(book_.contracts.size());
    for (const Contract& contract : book_.contracts) lanes_.push_back(european_lanes(contract, seed));
  }

  [[nodiscard]] Shape shape() const override {
    return {.group_units = std::vector<u64>(lanes_.size(), blocks_for(paths_, paths_per_lane)),
            .tally_words = EuropeanTally::words,
            .item_name = "paths",
            .items = static_cast<double>(lanes_.size()) * static_cast<double>(paths_),
            .same_on_all_devices = !single_precision_};
  }

  [[nodiscard]] Kernel load(Device& device) const override {
    const EuropeanLanes* lanes = device.upload<EuropeanLanes>(lanes_);
    return single_precision_ ? device.bind(EuropeanKernel<float>{lanes, paths_})
                             : device.bind(EuropeanKernel<double>{lanes, paths_});
  }

  [[nodiscard]] Fields summarise(const Totals& totals) const override {
    i64 priced = 0;
    i64 flagged = 0;
    double squared_errors = 0;
    for (std::size_t row = 0; row < lanes_.size(); ++row) {
      if (!has_price(totals, row)) continue;
      const Estimate estimate = estimate_of(totals, row);
      const double error = estimate.price - black_scholes(book_.contracts[row]);
      squared_errors += error * error;
      ++priced;
      flagged += estimate.flags.empty() ? 0 : 1;
    }
    return {{"options", priced},
            {"flagged", flagged},
            {"rms_error", priced > 0 ? Value(sqrt(squared_errors / static_cast<double>(priced))) : Value()}};
  }

  [[nodiscard]] std::vector<std::string> columns() const override {
    return {"id", "price", "std_error", "reference", "paths", "flags"};
  }

  void tabulate(const Totals& totals, const RowWriter& write) const override {
    for (std::size_t row = 0; row < lanes_.size(); ++row) {
      const Contract& contract = book_.contracts[row];
      const u64 paths = totals.tally(row)[EuropeanTally::paths];
      if (has_price(totals, row)) {
        const Estimate estimate = estimate_of(totals, row);
        write({contract.id, estimate.price, estimate.std_error, black_scholes(contract), paths,
               estimate.flags});
      } else {
        write({contract.id, {}, {}, black_scholes(contract), paths, {}});
      }
    }
  }

  [[nodiscard]] Fields notes() const override {
    Fields notes;
    if (!book_.layout.ignored.empty()) notes.emplace_back("ignored_columns", book_.layout.ignored);
    if (!book_.layout.absent.empty()) notes.emplace_back("defaulted_columns", book_.layout.absent);
    return notes;
  }

 private:
  static bool has_price(const Totals& totals, std::size_t row) {
    return totals.tally(row)[EuropeanTally::paths] > 1;
  }

  [[nodiscard]] Estimate estimate_of(const Totals& totals, std::size_t row) const {
    return european_estimate(book_.contracts[row], lanes_[row], totals.tally(row), single_precision_);
  }

  bool single_precision_;
  u64 paths_;
  Book book_;
  std::vector<EuropeanLanes> lanes_;
};

}  // namespace
}  // namespace price

JobType price_job() {
  using Kind = Option::Kind;
  using Role = Option::Role;
  return {
      .name = "price",
      .version = 1,
      .description = "Price a book of options by Monte Carlo",
      .examples = {"price --paths 1e6", "price --book book.csv --paths 1e8 --out runs/book",
                   "price --book desk.csv --column type=CallPut --precision f32"},
      .options = {{.name = "book",
                   .placeholder = "FILE",
                   .help = "CSV with the columns type, spot, strike, maturity, rate and vol, and optionally "
                           "id and dividend",
                   .kind = Kind::file},
                  {.name = "column",
                   .placeholder = "NAME=HEADER",
                   .help = "Read the column NAME from the book's HEADER",
                   .kind = Kind::list,
                   .role = Role::reading,
                   .excludes = {"n-options"}},
                  {.name = "n-options",
                   .placeholder = "N",
                   .help = "Without a book, generate this many calls",
                   .fallback = "1000",
                   .excludes = {"book"}},
                  {.name = "paths",
                   .placeholder = "N",
                   .help = "Paths for each option; or give the next two"},
                  {.name = "n-samples-per-thread",
                   .placeholder = "N",
                   .help = "One factor of the paths",
                   .fallback = "1000",
                   .role = Role::shorthand,
                   .excludes = {"paths"}},
                  {.name = "n-threads-per-option",
                   .placeholder = "N",
                   .help = "The other factor",
                   .fallback = "10000",
                   .role = Role::shorthand,
                   .excludes = {"paths"}},
                  {.name = "seed", .placeholder = "N", .help = "Seed of the random numbers", .fallback = "1"},
                  {.name = "precision",
                   .placeholder = "f64|f32",
                   .help = "f32 is faster, but repeats on one kind of device only",
                   .fallback = "f64"}},
      .create = [](Options& options) { return std::make_unique<price::PriceJob>(options); },
  };
}

}  // namespace furrow::jobs
