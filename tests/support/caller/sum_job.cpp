#include <filesystem>
#include <thread>

#include "caller.hpp"

namespace furrow::caller {
namespace {

enum Word { count_word, sum_word, sum_words };

void go_wrong(const Launch& launch) {
  if (fault == Fault::throws) throw std::domain_error("the kernel's own words");
  if (fault == Fault::throws_int) throw 7;  // NOLINT(hicpp-exception-baseclass)
  if (fault == Fault::not_finite) launch.records.report_fault();
  while ((is_hanging = fault == Fault::hangs)) std::this_thread::sleep_for(std::chrono::milliseconds(5));
}

class SumJob final : public Job {
 public:
  explicit SumJob(Options& options) : units_(options.count("units", 1)) {}

  [[nodiscard]] Shape shape() const override {
    return {.group_units = {units_},
            .tally_words = sum_words,
            .item_name = "numbers",
            .items = static_cast<double>(units_)};
  }

  [[nodiscard]] Kernel load(Device& /*device*/) const override {
    return [](const Launch& launch) {
      if (fault != Fault::none && std::filesystem::exists("armed")) go_wrong(launch);
      std::this_thread::sleep_for(
          std::chrono::microseconds(unit_microseconds * static_cast<i64>(launch.units)));
      launch.for_each_unit([&](Unit unit) {
        launch.tallies[count_word] += 1;
        launch.tallies[sum_word] += unit.index;
      });
    };
  }

  [[nodiscard]] Fields summarise(const Totals& totals) const override {
    return {{"count", totals.tally(0)[count_word]}, {"sum", totals.tally(0)[sum_word]}};
  }
  [[nodiscard]] std::vector<std::string> columns() const override { return {"sum"}; }
  void tabulate(const Totals& totals, const RowWriter& write) const override {
    write({totals.tally(0)[sum_word]});
  }

 private:
  u64 units_;
};

}  // namespace

JobType sum_job() {
  return {.name = "sum",
          .options = {{.name = "units", .role = Option::Role::size}},
          .create = [](Options& options) { return std::make_unique<SumJob>(options); }};
}

void expect_sum(const Outcome& outcome, u64 units, Place where) {
  const u64 sum = units * (units - 1) / 2;
  expect(outcome.is_complete && outcome.result == Fields{{"count", units}, {"sum", sum}} &&
             outcome.rows == std::vector<std::vector<Value>>{{sum}},
         outcome.text, where);
}

}  // namespace furrow::caller
