#include "slime/job.hpp"

#include "slime/scan_kernel.hpp"

namespace furrow::jobs {
namespace slime {
namespace {

constexpr i64 largest_side = 32;
constexpr u64 most_results = 10'000'000;

class ScanJob final : public Job {
 public:
  explicit ScanJob(Options& options)
      : side_(options.integer("n", 1, largest_side)),
        x_(options.integer("x", -world_edge, world_edge - side_ + 1)),
        z_(options.integer("z", -world_edge, world_edge - side_ + 1)),
        start_(options.seed("start") & seed_mask),
        count_(options.count("count", 1, seed_space)),
        max_results_(options.count("max-results", 0, most_results)) {
    options.choice("method", {"scan"});
    options.set("start", start_);
    for (i64 dz = 0; dz < side_; ++dz) {
      for (i64 dx = 0; dx < side_; ++dx) terms_.push_back(chunk_term(x_ + dx, z_ + dz));
    }
  }

  [[nodiscard]] Shape shape() const override {
    return {.group_units = {blocks_for(count_, ScanKernel::seeds_per_unit)},
            .tally_words = ScanKernel::tally_words,
            .max_records = max_results_,
            .item_name = "seeds",
            .items = static_cast<double>(count_),
            .projection_name = "2^48 seeds",
            .projection_items = static_cast<double>(seed_space)};
  }

  [[nodiscard]] Kernel load(Device& device) const override {
    return device.bind(
        ScanKernel{start_, count_, device.upload<u64>(terms_), static_cast<u32>(terms_.size())});
  }

  [[nodiscard]] Fields summarise(const Totals& totals) const override {
    const u64 matches = totals.tally(0)[0];
    return {{"matches", matches},
            {"listed", lesser(matches, max_results_)},
            {"list_cut", matches > max_results_}};
  }

  [[nodiscard]] std::vector<std::string> columns() const override {
    return {"seed", "x", "z", "block_x", "block_z"};
  }

  void tabulate(const Totals& totals, const RowWriter& write) const override {
    for (const Record& match : totals.records)
      write({match[0], x_, z_, x_ * chunk_blocks, z_ * chunk_blocks});
  }

 private:
  i64 side_;
  i64 x_;
  i64 z_;
  u64 start_;
  u64 count_;
  u64 max_results_;
  std::vector<u64> terms_;
};

}  // namespace
}  // namespace slime

JobType slime_job() {
  return {
      .name = "slime",
      .version = 1,
      .description = "Find Minecraft seeds that have a square of slime chunks",
      .examples = {"slime --method scan --x 0 --z 0 -n 3 --count 1e10",
                   "slime --method scan --start 10358700000000 --count 2^32"},
      .options =
          {{.name = "x", .placeholder = "X", .help = "Chunk x of the square's corner", .fallback = "51069"},
           {.name = "z", .placeholder = "Z", .help = "Chunk z of the square's corner", .fallback = "419124"},
           {.name = "n",
            .letter = 'n',
            .placeholder = "N",
            .help = "Side of the square, in chunks",
            .fallback = "5"},
           {.name = "start",
            .placeholder = "SEED",
            .help = "First seed; its low 48 bits count",
            .fallback = "0"},
           {.name = "count",
            .placeholder = "N",
            .help = "Seeds to try; the window wraps at 2^48",
            .fallback = "2^32"},
           {.name = "method", .placeholder = "scan", .help = "Try every seed", .fallback = "scan"},
           {.name = "max-results",
            .placeholder = "K",
            .help = "List the K lowest seeds; all are counted",
            .fallback = "100000"}},
      .create = [](Options& options) { return std::make_unique<slime::ScanJob>(options); },
  };
}

}  // namespace furrow::jobs
