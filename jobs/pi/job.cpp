#include "pi/job.hpp"

#include "pi/batches.hpp"
#include "pi/comparison.hpp"
#include "pi/estimate.hpp"

namespace furrow::jobs {
namespace {

class PiJob final : public Job {
 public:
  PiJob(Options& options, PiKernel kernel, u64 seed)
      : engine_(options.choice("engine", {"philox", "xorwow", "mrg32k3a"})), kernel_(kernel), seed_(seed) {
    method_ = engine_ == "philox" ? "fused" : "compact";
    if (options.has("method")) method_ = options.choice("method", {"fused", "compact", "two-stage"});
    options.set("method", method_);
    if (method_ == "fused" && engine_ != "philox")
      options.refuse("method", "is for philox alone; use compact");
    if (method_ != "fused") curand_ = &curand_engine(engine_);
  }

  [[nodiscard]] Shape shape() const override {
    return {.group_units = {blocks_for(kernel_.samples, PiKernel::samples_per_unit)},
            .tally_words = PiKernel::tally_words,
            .item_name = "samples",
            .items = static_cast<double>(kernel_.samples),
            .gpu_threads_per_unit = curand_ == nullptr ? 1 : PiKernel::samples_per_unit,
            .one_launch_at_a_time = curand_ != nullptr};
  }

  [[nodiscard]] Kernel load(Device& device) const override {
    if (curand_ == nullptr) return device.bind(kernel_);
    auto batches = std::make_shared<Batches>(*curand_, seed_, method_ == "two-stage", &device);
    return [this, batches](const Launch& launch) {
      for (const Piece& piece : launch.pieces()) {
        const u64 first = piece.first.index * PiKernel::samples_per_unit;
        batches->count(launch, first,
                       lesser(first + piece.units * PiKernel::samples_per_unit, kernel_.samples),
                       launch.tallies);
      }
    };
  }

  [[nodiscard]] std::optional<Growth> growth_from(const Job& smaller) const override {
    const u64 before = static_cast<const PiJob&>(smaller).kernel_.samples;
    if (before > kernel_.samples) return std::nullopt;
    return Growth{[before](std::size_t /*group*/) { return before / PiKernel::samples_per_unit; }};
  }

  [[nodiscard]] Fields summarise(const Totals& totals) const override { return pi_result(totals.tally(0)); }

  [[nodiscard]] std::vector<std::string> columns() const override {
    return {"engine", "method", "pi", "std_error"};
  }

  void tabulate(const Totals& totals, const RowWriter& write) const override {
    const PiEstimate estimate(totals.tally(0));
    write({engine_, method_, estimate.pi, estimate.std_error});
  }

 private:
  std::string engine_;
  std::string method_;
  const CurandEngine* curand_ = nullptr;
  PiKernel kernel_;
  u64 seed_;
};

std::unique_ptr<Job> create(Options& options) {
  const u64 seed = options.seed("seed");
  const PiKernel kernel{
      .key = stream_key(seed, "pi"),
      .samples = options.count_or_product("samples", "batches", "batch-size", 1, u64{1} << 63)};
  if (options.flag("compare")) return pi_comparison(kernel, seed);
  return std::make_unique<PiJob>(options, kernel, seed);
}

}  // namespace

JobType pi_job() {
  return {
      .name = "pi",
      .version = 1,
      .description = "Estimate pi from random points in a square",
      .examples = {"pi --samples 1e10", "pi --engine xorwow --batches 50 --batch-size 1e7", "pi --compare"},
      .options = {{.name = "samples",
                   .placeholder = "N",
                   .help = "Points to throw; or give the next two",
                   .role = Option::Role::size},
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
                  {.name = "engine",
                   .placeholder = "philox|xorwow|mrg32k3a",
                   .help = "Generator",
                   .fallback = "philox"},
                  {.name = "method",
                   .placeholder = "fused|compact|two-stage",
                   .help = "One kernel; or cuRAND, then one or two [fused for philox, else compact]"},
                  {.name = "compare",
                   .help = "Time every engine and method against one CPU core",
                   .kind = Option::Kind::flag,
                   .excludes = {"engine", "method"}}},
      .create = create,
  };
}

}  // namespace furrow::jobs
