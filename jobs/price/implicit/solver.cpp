#include "price/implicit/solver.hpp"

#include "price/grid/common.hpp"
#include "price/implicit/figures.hpp"
#include "price/implicit/kernel.hpp"
#include "price/implicit/plan.hpp"

namespace furrow::jobs::price::implicit {
namespace {

/// The figures that one solve may hold, which are 16 MiB.
constexpr u64 largest_grid = u64{1} << 21;
/// The nodes of one solve times its steps, which take a few seconds.
constexpr double most_work = 2.5e8;
/// A column takes as long as if it had this many more lines, since so many could share its waits.
constexpr double idle_lines = 16;
/// A GPU's warps share this many of the largest grid's size, or fewer.
constexpr u64 most_blocks = 48;

/// A case's units go by level, and then by problem. Its first stage has `least_levels`, and each later one
/// has one.
class ImplicitSolver final : public Solver {
 public:
  ImplicitSolver(const Method& method, u32 count, const CaseAt& case_at)
      : method_(method),
        plan_(method, count, case_at),
        claimed_(lesser<u64>(plan_.problems.size(), most_blocks)) {
    for (u32 place = 0; place < count; ++place) {
      const Mesh& mesh = problems(place)[0].mesh;
      u32 levels = most_levels;
      while (Grid::size(mesh, fineness_of(levels - 1)) > largest_grid) --levels;
      levels_.push_back(levels);
      largest_ = greater(largest_, Grid::size(mesh, fineness_of(levels - 1)));
    }
  }

  [[nodiscard]] std::string_view method_name(u32 /*place*/) const override { return "grid"; }
  [[nodiscard]] u32 kernel(u32 /*place*/) const override { return Seat::implicit_grids; }
  [[nodiscard]] u64 units(u32 place) const override { return levels_[place] * problems(place).size(); }
  [[nodiscard]] u32 words(u32 place) const override { return static_cast<u32>(units(place)) * finding_words; }
  [[nodiscard]] double unit_cost(u32 /*place*/, u64 /*unit*/) const override { return 2000; }

  void load(Device& device, const Seat* seats, Kernels& kernels) const override {
    const Markets markets{device.upload<Period>(plan_.periods), device.upload<Band>(plan_.bands),
                          device.upload<double>(plan_.vols)};
    kernels[Seat::implicit_grids] =
        bind_kernel(device, {seats, device.upload<u32>(plan_.first_problems),
                             device.upload<Problem>(plan_.problems), markets, arena_on(device)});
  }

  [[nodiscard]] bool has_own_stages() const override { return true; }

  [[nodiscard]] u64 stage_end(u32 place, const Case& own, const u64* tally, u64 done) const override {
    const u64 level_units = problems(place).size();
    if (done == 0) return least_levels * level_units;
    const Findings found = findings(place, tally);
    if (found.levels() == levels_[place] || next_work(place, found) > most_work) return done;
    const double error = estimate(place, own, tally).value().price.std_error;
    return error > grid::aimed_share * target_of(own) ? done + level_units : done;
  }

  [[nodiscard]] std::optional<Estimate> estimate(u32 place, const Case& own,
                                                 const u64* tally) const override {
    const Findings found = findings(place, tally);
    if (found.levels() < least_levels) return std::nullopt;
    const Measured price = found.price(*own.contract).times(fx_fixed_of(*own.contract));
    return Estimate{.price = price, .misses_target = price.std_error > target_of(own)};
  }

  [[nodiscard]] Greeks greeks(u32 place, const Case& own, const u64* tally) const override {
    Greeks greeks = findings(place, tally).greeks(*own.contract, bumps_of(own, method_));
    Greeks::OfAsset& asset = greeks.assets[0];
    for (Measured* greek :
         {&asset.delta, &asset.gamma, &asset.vega, &asset.dividend, &greeks.theta, &greeks.rho})
      *greek = greek->times(fx_fixed_of(*own.contract));
    return grid::those_that_exist(std::move(greeks), *own.contract);
  }

  [[nodiscard]] u64 paths(const u64* /*tally*/) const override { return 0; }

  /// A node counts as a path.
  [[nodiscard]] double steps(u32 place, const u64* tally) const override {
    const Findings found = findings(place, tally);
    const Mesh& mesh = problems(place)[0].mesh;
    double steps = 0;
    for (u32 level = 0; level < found.levels(); ++level)
      steps += found.at(level).steps * mesh.columns(fineness_of(level)) * mesh.lines(fineness_of(level));
    return steps * static_cast<double>(problems(place).size());
  }

 private:
  [[nodiscard]] double target_of(const Case& own) const {
    return grid::target_of(method_, *own.contract) * own.pass.thinning;
  }

  [[nodiscard]] std::span<const Problem> problems(u32 place) const {
    const u32 first = plan_.first_problems[place];
    return std::span(plan_.problems).subspan(first, plan_.first_problems[place + 1] - first);
  }

  [[nodiscard]] Findings findings(u32 place, const u64* tally) const {
    return {problems(place), levels_[place], tally};
  }

  [[nodiscard]] double next_work(u32 place, const Findings& found) const {
    const Mesh& mesh = problems(place)[0].mesh;
    const int fineness = fineness_of(found.levels());
    const double last_steps = found.at(found.levels() - 1).steps;
    const double steps = last_steps * last_steps / found.at(found.levels() - 2).steps;
    return steps * mesh.columns(fineness) * (mesh.lines(fineness) + idle_lines);
  }

  [[nodiscard]] Arena arena_on(Device& device) const {
    constexpr u64 aligned = 32;
    constexpr u64 share_of_memory = 8;
    Arena arena{.blocks = 1, .page_size = blocks_for(largest_, Arena::block_pages * aligned) * aligned};
    const u64 block_size = arena.page_size * Arena::block_pages;
    if (device.is_gpu()) {
      const u64 room = device.describe().free_bytes / share_of_memory / (block_size * sizeof(double));
      arena.blocks = static_cast<u32>(std::clamp<u64>(room, 1, claimed_.size()));
      // A GPU has a copy of its own, which is the way to give it zeros.
      arena.claimed = const_cast<u64*>(device.upload<u64>(claimed_));
    }
    arena.memory = device.allocate<double>(arena.blocks * block_size);
    return arena;
  }

  const Method& method_;
  Plan plan_;
  std::vector<u64> claimed_;
  std::vector<u32> levels_;  ///< That each case has room for.
  u64 largest_ = 0;
};

}  // namespace
}  // namespace furrow::jobs::price::implicit

namespace furrow::jobs::price {

std::unique_ptr<Solver> make_implicit_solver(const Method& method, u32 count, const CaseAt& case_at) {
  return std::make_unique<implicit::ImplicitSolver>(method, count, case_at);
}

}  // namespace furrow::jobs::price
