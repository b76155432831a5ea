#include "price/job.hpp"

#include <boost/algorithm/string/join.hpp>

#include "price/exhibits.hpp"

namespace furrow::jobs {
namespace price {
namespace {

class PriceJob final : public Job {
 public:
  PriceJob(const Method& method, Book book)
      : greeks_(method.greeks), notes_(std::move(book.notes)), pricer_(method, std::move(book.contracts)) {}

  [[nodiscard]] Shape shape() const override { return pricer_.shape(); }
  [[nodiscard]] Kernel load(Device& device) const override { return pricer_.load(device); }
  [[nodiscard]] u64 stage_end(std::size_t group, const u64* tally, u64 done) const override {
    return pricer_.stage_end(group, tally, done);
  }

  [[nodiscard]] Fields summarise(const Totals& totals) const override {
    i64 priced = 0;
    i64 flagged = 0;
    double compared = 0;
    double squared_errors = 0;
    for (std::size_t row = 0; row < pricer_.contracts().size(); ++row) {
      const std::optional<Estimate> estimate = pricer_.estimate(row, totals.tally(row));
      if (!estimate) continue;
      ++priced;
      flagged += flags_of(*estimate).empty() ? 0 : 1;
      if (const std::optional<double> reference = pricer_.closed_form(row)) {
        squared_errors += (estimate->price.value - *reference) * (estimate->price.value - *reference);
        ++compared;
      }
    }
    return {{"options", priced},
            {"flagged", flagged},
            {"rms_error", compared > 0 ? Value(sqrt(squared_errors / compared)) : Value()}};
  }

  [[nodiscard]] std::vector<std::string> columns() const override {
    std::vector<std::string> columns = {"id", "price", "std_error", "reference", "paths", "flags"};
    for (const std::string greek : {"delta", "gamma", "vega", "theta", "rho"}) {
      if (greeks_) columns.insert(columns.end(), {greek, greek + "_std_error"});
    }
    return columns;
  }

  void tabulate(const Totals& totals, const RowWriter& write) const override {
    const std::size_t width = columns().size();
    for (std::size_t row = 0; row < pricer_.contracts().size(); ++row) {
      std::vector<Value> cells = {
          pricer_.contracts()[row].id, {}, {}, {}, totals.tally(row)[PathTally::paths]};
      if (const std::optional<Estimate> estimate = pricer_.estimate(row, totals.tally(row))) {
        cells[1] = estimate->price.value;
        cells[2] = estimate->price.std_error;
        if (const std::optional<double> reference = pricer_.closed_form(row)) cells[3] = *reference;
        cells.emplace_back(flags_of(*estimate));
        for (const Measured& greek : pricer_.greeks(row, totals.tally(row)))
          cells.insert(cells.end(), {greek.value, greek.std_error});
      }
      cells.resize(width);
      write(cells);
    }
  }

  [[nodiscard]] std::vector<Exhibit> exhibits(const Totals& totals) const override {
    return price_exhibits(pricer_, totals);
  }
  [[nodiscard]] Fields notes() const override { return notes_; }

 private:
  [[nodiscard]] std::string flags_of(const Estimate& estimate) const {
    std::vector<std::string> flags;
    if (estimate.few_paid) flags.emplace_back("few-paid");
    if (!pricer_.meets_target(estimate)) flags.emplace_back("target-missed");
    if (estimate.step_bias) flags.emplace_back("step-bias");
    if (estimate.heavy_tail) flags.emplace_back("heavy-tail");
    return boost::join(flags, " ");
  }

  bool greeks_;
  Fields notes_;
  Pricer pricer_;
};

}  // namespace
}  // namespace price

JobType price_job() {
  std::vector<Option> options = price::book_options();
  for (Option& option : price::method_options()) options.push_back(std::move(option));
  return {
      .name = "price",
      .version = 1,
      .description = "Price a book of options by Monte Carlo",
      .examples = {"price --paths 1e6", "price --book book.csv --paths 1e8 --greeks --out runs/book",
                   "price --book book.csv --sampler sobol --control --target-error 1e-3",
                   "price --book desk.csv --column type=CallPut --valuation-date 2026-12-01"},
      .options = std::move(options),
      .create =
          [](Options& given) {
            const price::Method method(given);
            return std::make_unique<price::PriceJob>(method, price::book_of(given, method));
          },
  };
}

}  // namespace furrow::jobs
