#include "pi/job.hpp"

#include "pi/kernel.hpp"

namespace furrow::jobs {
namespace {

struct Estimate {
  Value pi;
  Value std_error;
};

Estimate estimate(const u64* tally) {
  if (tally[PiKernel::samples_word] == 0) return {};
  const auto samples = static_cast<double>(tally[PiKernel::samples_word]);
  const double share = static_cast<double>(tally[PiKernel::hits_word]) / samples;
  return {4 * share, 4 * sqrt(share * (1 - share) / samples)};
}

class PiJob final : public Job {
 public:
  explicit PiJob(Options& options)
      : engine_(options.choice("engine", {"philox"})),
        method_(options.choice("method", {"fused"})),
        kernel_{.key = stream_key(options.seed("seed"), "pi"),
                .samples = options.count_or_product("samples", "batches", "batch-size", 1, u64{1} << 63)} {}

  [[nodiscard]] Shape shape() const override {
    return {.group_units = {blocks_for(kernel_.samples, PiKernel::samples_per_unit)},
            .tally_words = PiKernel::tally_words,
            .item_name = "samples",
            .items = static_cast<double>(kernel_.samples)};
  }

  [[nodiscard]] Kernel load(Device& device) const override { return device.bind(kernel_); }

  [[nodiscard]] Fields summarise(const Totals& totals) const override {
    const u64* tally = totals.tally(0);
    const Estimate result = estimate(tally);
    return {{"samples", tally[PiKernel::samples_word]},
            {"hits", tally[PiKernel::hits_word]},
            {"pi", result.pi},
            {"std_error", result.std_error}};
  }

  [[nodiscard]] std::vector<std::string> columns() const override {
    return {"engine", "method", "pi", "std_error"};
  }

  void tabulate(const Totals& totals, const RowWriter& write) const override {
    const Estimate result = estimate(totals.tally(0));
    write({engine_, method_, result.pi, result.std_error});
  }

 private:
  std::string engine_;
  std::string method_;
  PiKernel kernel_;
};

}  // namespace

JobType pi_job() {
  return {
      .name = "pi",
      .version = 1,
      .description = "Estimate pi from random points in a square",
      .examples = {"pi --samples 1e10", "pi --batches 50 --batch-size 1e7 --seed 7"},
      .options = {{.name = "samples", .placeholder = "N", .help = "Points to throw; or give the next two"},
                  {.name = "batches",
                   .placeholder = "N",
                   .help = "Batches of points",
                   .fallback = "50",
                   .role = Option::Role::shorthand,
                   .excludes = {"samples"}},
                  {.name = "batch-size",
                   .placeholder = "N",
                   .help = "Points in a batch",
                   .fallback = "1e7",
                   .role = Option::Role::shorthand,
                   .excludes = {"samples"}},
                  {.name = "seed", .placeholder = "N", .help = "Seed of the random numbers", .fallback = "1"},
                  {.name = "engine", .placeholder = "philox", .help = "Generator", .fallback = "philox"},
                  {.name = "method",
                   .placeholder = "fused",
                   .help = "Make and count the points in one kernel",
                   .fallback = "fused"}},
      .create = [](Options& options) { return std::make_unique<PiJob>(options); },
  };
}

}  // namespace furrow::jobs
