#include "price/job.hpp"

#include <boost/algorithm/string/join.hpp>

#include "furrow/parallel.hpp"
#include "price/exhibits.hpp"
#include "price/overview.hpp"
#include "price/version_1.hpp"

namespace furrow::jobs {
namespace price {
namespace {

class PriceJob final : public Job {
 public:
  PriceJob(const Method& method, Book book)
      : method_(method), notes_(std::move(book.notes)), pricer_(method, std::move(book.contracts)) {
    static_cast<void>(pricer_.closed_form(0));  // The first call sizes a cache, so it must be alone.
  }

  [[nodiscard]] Shape shape() const override {
    Shape shape = pricer_.shape();
    shape.groups_are_rows = true;
    return shape;
  }
  [[nodiscard]] Kernel load(Device& device) const override { return pricer_.load(device); }
  [[nodiscard]] u64 stage_end(std::size_t group, const u64* tally, u64 done) const override {
    return pricer_.stage_end(group, tally, done);
  }
  [[nodiscard]] std::unique_ptr<Migration> migration(u64 /*version*/) const override {
    return migration_from_version_1(method_, pricer_);
  }

  [[nodiscard]] Fields summarise(const Totals& totals) const override {
    i64 priced = 0;
    i64 flagged = 0;
    double compared = 0;
    double squared_errors = 0;
    for_each_block_in_order(pricer_.contracts().size(), [&](u64 begin, u64 end) -> InOrder {
      i64 own_priced = 0;
      i64 own_flagged = 0;
      std::vector<double> errors;
      for (u64 row = begin; row < end; ++row) {
        const std::optional<Estimate> estimate = pricer_.estimate(row, totals.tally(row));
        if (!estimate) continue;
        ++own_priced;
        own_flagged += flags_of(*estimate).empty() ? 0 : 1;
        if (const std::optional<double> reference = pricer_.closed_form(row))
          errors.push_back(estimate->price.value - *reference);
      }
      return [&, own_priced, own_flagged, errors = std::move(errors)] {
        priced += own_priced;
        flagged += own_flagged;
        compared += static_cast<double>(errors.size());
        for (const double error : errors) squared_errors += error * error;
      };
    });
    return {{"options", priced},
            {"flagged", flagged},
            {"rms_error", compared > 0 ? Value(sqrt(squared_errors / compared)) : Value()}};
  }

  [[nodiscard]] std::vector<std::string> columns() const override {
    std::vector<std::string> columns = {"id", "price", "std_error", "reference", "paths", "flags"};
    for (const std::string greek : greek_names) {
      if (method_.greeks) columns.insert(columns.end(), {greek, greek + "_std_error"});
    }
    return columns;
  }

  void tabulate(const Totals& totals, const RowWriter& write) const override {
    for (std::size_t group = 0; group < pricer_.contracts().size(); ++group) write(row(totals, group));
  }

  [[nodiscard]] std::vector<Value> row(const Totals& totals, std::size_t row) const override {
    const u64* tally = totals.tally(row);
    std::vector<Value> cells(width_);
    cells[0] = pricer_.contracts()[row].id;
    cells[4] = paths_in(tally);
    const std::optional<Estimate> estimate = pricer_.estimate(row, tally);
    if (!estimate) return cells;
    cells[1] = estimate->price.value;
    cells[2] = estimate->price.std_error;
    if (const std::optional<double> reference = pricer_.closed_form(row)) cells[3] = *reference;
    cells[5] = flags_of(*estimate);
    std::size_t place = 6;
    for (const Measured& greek : pricer_.greeks(row, tally)) {
      if (!std::isnan(greek.value)) {
        cells[place] = greek.value;
        cells[place + 1] = greek.std_error;
      }
      place += 2;
    }
    return cells;
  }

  [[nodiscard]] std::vector<Exhibit> exhibits(const Totals& totals) const override {
    return price_exhibits(pricer_, totals, [this](const Estimate& estimate) { return flags_of(estimate); });
  }
  [[nodiscard]] Fields notes() const override { return notes_; }

 private:
  [[nodiscard]] std::string flags_of(const Estimate& estimate) const {
    std::vector<std::string> flags;
    if (estimate.few_paid) flags.emplace_back("few-paid");
    if (!pricer_.meets_target(estimate)) flags.emplace_back("target-missed");
    if (estimate.heavy_tail) flags.emplace_back("heavy-tail");
    return boost::join(flags, " ");
  }

  Method method_;
  std::size_t width_ = PriceJob::columns().size();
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
      .version = 2,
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
      .older_versions = {price::version_1()},
  };
}

}  // namespace furrow::jobs
