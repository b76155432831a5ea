#include "price/grid/solver.hpp"

#include "furrow/parallel.hpp"
#include "price/grid/kernel.hpp"
#include "price/grid/plan.hpp"

namespace furrow::jobs::price::grid {
namespace {

/// What the kernel's 1 is worth.
double unit_of(const Contract& contract) { return full_spot(contract) * fx_fixed_of(contract); }

/// What an American pays today, before any dividend, in the kernel's units.
double paid_at_once(const Contract& contract) {
  if (contract.exercises != Terms::american) return 0;
  return greater(0.0, contract.sign() * (full_spot(contract) - contract.strike)) / full_spot(contract);
}

class GridSolver final : public Solver {
 public:
  GridSolver(const Method& method, u32 count, const CaseAt& case_at)
      : method_(method), rows_(large_vector<GridRow>(count)) {
    std::vector<std::vector<Leg>> blocks(blocks_for(count, usual_block_size));
    for_each_block(count, [&](u64 begin, u64 end) {
      std::vector<Leg>& legs = blocks[begin / usual_block_size];
      legs.reserve(end - begin);
      for (u64 place = begin; place < end; ++place)
        rows_[place] = plan_grid(case_at(static_cast<u32>(place)), method.greeks, legs);
    });

    std::vector<u64> starts{0};
    for (const std::vector<Leg>& block : blocks) starts.push_back(starts.back() + block.size());
    legs_ = large_vector<Leg>(starts.back());
    for_each_block(count, [&](u64 begin, u64 end) {
      const u64 block = begin / usual_block_size;
      std::ranges::copy(std::exchange(blocks[block], {}), &legs_[starts[block]]);
      for (u64 place = begin; place < end; ++place) rows_[place].first_leg += starts[block];
    });
  }

  [[nodiscard]] std::string_view method_name(u32 /*place*/) const override { return "grid"; }
  [[nodiscard]] u32 kernel(u32 /*place*/) const override { return Seat::grids; }
  [[nodiscard]] u64 units(u32 /*place*/) const override { return stages; }
  [[nodiscard]] u32 words(u32 place) const override { return stages * rows_[place].figures; }
  /// Twice the nodes take four times the steps.
  [[nodiscard]] double unit_cost(u32 place, u64 unit) const override {
    return static_cast<double>(u64{8} * rows_[place].figures << 3 * unit);
  }
  [[nodiscard]] bool has_own_stages() const override { return true; }
  [[nodiscard]] u64 paths(const u64* /*tally*/) const override { return 0; }
  [[nodiscard]] double steps(u32 /*place*/, const u64* /*tally*/) const override { return 0; }

  void load(Device& device, const Seat* seats, Kernels& kernels) const override {
    kernels[Seat::grids] =
        bind_grid(device, {seats, device.upload<GridRow>(rows_), device.upload<Leg>(legs_)});
  }

  [[nodiscard]] u64 stage_end(u32 place, const Case& own, const u64* tally, u64 done) const override {
    if (done == 0) return 1;
    const double error = estimate(place, own, tally).value().price.std_error;
    return done == stages || error <= aimed_share * target_of(method_, *own.contract) ? done : done + 1;
  }

  [[nodiscard]] std::optional<Estimate> estimate(u32 place, const Case& own,
                                                 const u64* tally) const override {
    const u64* words = last_stage(place, tally);
    if (words == nullptr) return std::nullopt;
    const Contract& contract = *own.contract;
    Measured price = unpacked(words[price_figure]);
    price.value = greater(price.value, paid_at_once(contract));
    price = price.times(unit_of(contract));
    return Estimate{.price = price, .misses_target = price.std_error > target_of(method_, contract)};
  }

  [[nodiscard]] Greeks greeks(u32 place, const Case& own, const u64* tally) const override {
    const u64* words = last_stage(place, tally);
    const Contract& contract = *own.contract;
    const double spot = full_spot(contract);
    const Measured price = unpacked(words[price_figure]);
    const bool takes_dividend = contract.is_call && legs_[rows_[place].first_leg].drop > 0 &&
                                paid_at_once(contract) > greater(price.value, 0.0);
    const auto read = [&](int figure, double factor) {
      if (figure >= rows_[place].figures) return Measured{};
      const Measured found =
          takes_dividend ? Measured{figure == delta_figure ? 1.0 : 0.0, 0} : unpacked(words[figure]);
      return found.times(unit_of(contract) * factor);
    };

    Greeks greeks{.assets = {{read(delta_figure, 1 / spot), read(gamma_figure, 1 / (spot * spot)),
                              read(vega_figure, 1), read(yield_figure, 1)}},
                  .theta = read(theta_figure, 1)};
    const bool is_of_dividend = own.pass.rate.what == Bump::dividend || own.pass.rate.what == Bump::cash;
    (is_of_dividend ? greeks.assets[0].dividend : greeks.rho) = read(rho_figure, 1);
    return those_that_exist(std::move(greeks), contract);
  }

 private:
  /// The words of the finest stage that is done. Null if none is.
  [[nodiscard]] const u64* last_stage(u32 place, const u64* tally) const {
    for (u64 stage = stages; stage-- > 0;) {
      if (const u64* words = tally + stage * rows_[place].figures; words[price_figure] != 0) return words;
    }
    return nullptr;
  }

  const Method& method_;
  std::vector<GridRow> rows_;
  std::vector<Leg> legs_;
};

}  // namespace
}  // namespace furrow::jobs::price::grid

namespace furrow::jobs::price {

std::unique_ptr<Solver> make_grid_solver(const Method& method, u32 count, const CaseAt& case_at) {
  return std::make_unique<grid::GridSolver>(method, count, case_at);
}

}  // namespace furrow::jobs::price
