#include "price/job.hpp"

#include "furrow/parallel.hpp"
#include "price/book/book.hpp"
#include "price/output/book_total.hpp"
#include "price/output/exhibits.hpp"
#include "price/output/figures.hpp"
#include "price/output/risk.hpp"
#include "price/output/scenarios.hpp"
#include "price/version_1.hpp"

namespace furrow::jobs {
namespace price {
namespace {

constexpr std::string_view risk_file = "risk.csv";
constexpr std::string_view scenarios_file = "scenarios.csv";

/// Of some rows.
struct BookSummary {
  i64 priced = 0;
  i64 flagged = 0;
  std::vector<double> errors{};  ///< Against closed forms.
  BookTotal total{};
};

class PriceJob final : public Job {
 public:
  PriceJob(const Method& method, Book book, Options& options)
      : notes_(std::move(book.notes)),
        has_positions_(book.has_positions),
        pricer_(method, std::move(book.contracts), options) {
    static_cast<void>(pricer_.closed_form(0));  // The first call sizes a cache, so it must be alone.
    if (const auto named = pricer_.ladder().arbitrages(pricer_.contracts()); !named.empty())
      notes_.emplace_back("scenarios_with_arbitrage", named);
  }

  [[nodiscard]] Shape shape() const override {
    Shape shape = pricer_.shape();
    shape.groups_are_rows = true;
    if (pricer_.method().greeks) shape.files.emplace_back(risk_file);
    if (pricer_.ladder().scenarios() != 0) shape.files.emplace_back(scenarios_file);
    return shape;
  }
  [[nodiscard]] Kernel load(Device& device) const override { return pricer_.load(device); }
  [[nodiscard]] u64 stage_end(std::size_t group, const u64* tally, u64 done) const override {
    return pricer_.stage_end(group, tally, done);
  }
  [[nodiscard]] StageParameters stage_parameters(std::size_t group, const u64* tally,
                                                 u64 end) const override {
    return pricer_.stage_parameters(group, tally, end);
  }
  [[nodiscard]] std::optional<Growth> growth_from(const Job& smaller) const override {
    return pricer_.growth_from(static_cast<const PriceJob&>(smaller).pricer_);
  }
  [[nodiscard]] std::unique_ptr<Migration> migration(u64 /*version*/) const override {
    return migration_from_version_1(pricer_);
  }

  [[nodiscard]] Fields summarise(const Totals& totals) const override {
    BookSummary whole;
    double compared = 0;
    double squared_errors = 0;
    for_each_block_in_order(rows(), [&](u64 begin, u64 end) -> InOrder {
      return [&, block = summary_of(totals, begin, end)] {
        whole.priced += block.priced;
        whole.flagged += block.flagged;
        whole.total.add(block.total);
        compared += static_cast<double>(block.errors.size());
        for (const double error : block.errors) squared_errors += error * error;
      };
    });
    Fields result = {{"options", whole.priced},
                     {"flagged", whole.flagged},
                     {"rms_error", compared > 0 ? Value(sqrt(squared_errors / compared)) : Value()}};
    if (has_positions_) {
      const bool is_whole = static_cast<u64>(whole.priced) == rows();
      result.emplace_back("total", is_whole ? Value(whole.total.sum().value) : Value());
      result.emplace_back("total_std_error", is_whole ? Value(whole.total.sum().std_error) : Value());
    }
    return result;
  }

  [[nodiscard]] std::vector<std::string> columns() const override {
    std::vector<std::string> columns = {"id", "price", "std_error", "reference", "paths", "flags"};
    for (const std::string greek : greek_names) {
      if (pricer_.method().greeks) columns.insert(columns.end(), {greek, greek + "_std_error"});
    }
    columns.insert(columns.end(), {"method", "value"});
    return columns;
  }

  void tabulate(const Totals& totals, const RowWriter& write) const override {
    for (std::size_t group = 0; group < rows(); ++group) write(row(totals, group));
  }

  [[nodiscard]] std::vector<Value> row(const Totals& totals, std::size_t row) const override {
    if (row >= rows()) return {};
    std::vector<Value> cells(width_);
    cells[0] = pricer_.contracts()[row].id;
    cells[4] = pricer_.paths(row, totals);
    cells[width_ - 2] = std::string(pricer_.method_name(row));
    const std::optional<Estimate> estimate = pricer_.estimate(row, totals);
    if (!estimate) return cells;
    cells[1] = estimate->price.value;
    cells[2] = estimate->price.std_error;
    if (const std::optional<double> reference = pricer_.closed_form(row)) cells[3] = *reference;
    cells[5] = flags_of(*estimate);
    cells.back() = estimate->price.value * pricer_.contracts()[row].position;
    if (!pricer_.method().greeks) return cells;
    std::size_t place = 6;
    for (const Measured& greek : main_greeks(pricer_, totals, row)) {
      if (!std::isnan(greek.value)) {
        cells[place] = greek.value;
        cells[place + 1] = greek.std_error;
      }
      place += 2;
    }
    return cells;
  }

  void write_file(std::string_view name, const Totals& totals, const TextWriter& write) const override {
    (name == risk_file ? write_risk : write_scenarios)(pricer_, totals, write);
  }
  [[nodiscard]] std::vector<Exhibit> exhibits(const Totals& totals) const override {
    return price_exhibits(pricer_, totals);
  }
  [[nodiscard]] Fields notes() const override { return notes_; }

 private:
  [[nodiscard]] u64 rows() const { return pricer_.contracts().size(); }

  [[nodiscard]] BookSummary summary_of(const Totals& totals, u64 begin, u64 end) const {
    BookSummary summary;
    for (u64 row = begin; row < end; ++row) {
      const std::optional<Estimate> estimate = pricer_.estimate(row, totals);
      if (!estimate) continue;
      ++summary.priced;
      summary.flagged += flags_of(*estimate).empty() ? 0 : 1;
      summary.total.add(estimate->price.times(pricer_.contracts()[row].position), pricer_.method_name(row));
      if (const std::optional<double> reference = pricer_.closed_form(row))
        summary.errors.push_back(estimate->price.value - *reference);
    }
    return summary;
  }

  Fields notes_;
  bool has_positions_;
  Pricer pricer_;
  std::size_t width_ = PriceJob::columns().size();
};

}  // namespace
}  // namespace price

JobType price_job() {
  std::vector<Option> options = price::book_options();
  for (Option& option : price::method_options()) options.push_back(std::move(option));
  options.push_back(price::shock_option());
  return {
      .name = "price",
      .version = 2,
      .description = "Price a book of options, with its risk",
      .examples = {"price --paths 1e6", "price --book book.csv --paths 1e8 --greeks --out runs/book",
                   "price --book book.csv --sampler sobol --control --target-error 1e-3",
                   "price --book chain.csv --column type=CallPut --valuation-date 2026-12-01",
                   "price --book desk.csv --market market.csv --paths 1e5 --greeks --shock spot=-10%,0,10%"},
      .options = std::move(options),
      .create =
          [](Options& given) {
            const price::Method method(given);
            return std::make_unique<price::PriceJob>(method, price::book_of(given, method), given);
          },
      .older_versions = {price::version_1()},
  };
}

}  // namespace furrow::jobs
