#include "price/flat_solvers.hpp"

#include "furrow/memory.hpp"
#include "furrow/parallel.hpp"
#include "price/engine/path_kernel.hpp"
#include "price/engine/plan.hpp"
#include "price/european.hpp"
#include "price/staging.hpp"

namespace furrow::jobs::price {
namespace {

/// From the Greeks by the curves' means. As time passes, a curve loses its first days, and not mean ones.
void follow_curves(const Contract& contract, Greeks& greeks) {
  const Setting& setting = *contract.setting;
  const Asset& asset = setting.assets[0];
  Greeks::OfAsset& own = greeks.assets[0];
  const double years = contract.maturity;
  if (years == 0) return;
  greeks.theta = greeks.theta.plus(greeks.rho.times((contract.rate - setting.rate.forward(0)) / years))
                     .plus(own.dividend.times((contract.dividend - asset.dividend.forward(0)) / years));
  if (asset.vol.is_flat() || contract.vol == 0) return;
  const double fall = contract.vol * contract.vol - asset.vol.forward(0);
  greeks.theta = greeks.theta.plus(own.vega.times(fall / (2 * contract.vol * years)));
  own.vega = own.vega.times(mean_vol_slope(asset.vol, years, Nudge::every));
}

class FlatSolver : public Solver {
 public:
  explicit FlatSolver(const Method& method) : method_(method) {}

  [[nodiscard]] u64 stage_end(u32 place, const Case& own, const u64* tally, u64 done) const final {
    if (done > 0) {
      const std::optional<Estimate> so_far = estimate(place, own, tally);
      if (so_far && !so_far->misses_target) return done;
    }
    return next_stage_end(method_, unit_samples(place), done, least_units());
  }

  [[nodiscard]] std::optional<Estimate> estimate(u32 place, const Case& own, const u64* tally) const final {
    if (!supports_estimate(method_, tally)) return std::nullopt;
    Estimate estimate = estimate_of(*own.contract, method_, reading(place, *own.contract), tally);
    estimate.misses_target = !meets_target(method_, estimate);
    return estimate;
  }

  [[nodiscard]] Greeks greeks(u32 place, const Case& own, const u64* tally) const final {
    const Contract& contract = *own.contract;
    Greeks greeks = one_assets_greeks(greeks_of(contract, method_, reading(place, contract), tally));
    if (!watches_path(contract)) {
      // The spot and the yield count through the forward alone.
      greeks.assets[0].dividend = contract.maturity == 0
                                      ? Measured{0, 0}
                                      : greeks.assets[0].delta.times(-contract.maturity * contract.spot);
    }
    if (contract.setting && contract.setting->has_curves()) follow_curves(contract, greeks);
    return greeks;
  }

 protected:
  [[nodiscard]] const Method& method() const { return method_; }

 private:
  [[nodiscard]] virtual Reading reading(u32 place, const Contract& contract) const = 0;
  [[nodiscard]] virtual u64 unit_samples(u32 place) const = 0;
  [[nodiscard]] virtual u64 least_units() const { return 1; }

  const Method& method_;
};

class EuropeanSolver final : public FlatSolver {
 public:
  EuropeanSolver(const Method& method, u32 count, const CaseAt& case_at)
      : FlatSolver(method), rows_(large_vector<EuropeanRow>(count)) {
    for_each_block(count, [&](u64 begin, u64 end) {
      for (u64 place = begin; place < end; ++place)
        rows_[place] = european_row(*case_at(static_cast<u32>(place)).contract, method);
    });
  }

  [[nodiscard]] u32 kernel(u32 /*place*/) const override { return Seat::european; }
  [[nodiscard]] u64 units(u32 place) const override {
    return blocks_for(method().samples, unit_samples(place)) * method().replicates();
  }
  [[nodiscard]] u64 full_units(u32 place) const override {
    return method().samples / unit_samples(place) * method().replicates();
  }
  [[nodiscard]] u32 words(u32 /*place*/) const override {
    return static_cast<u32>(method().layout().words());
  }
  [[nodiscard]] double unit_cost(u32 /*place*/, u64 /*unit*/) const override { return 1; }
  void load(Device& device, const Seat* seats, Kernels& kernels) const override {
    kernels[Seat::european] =
        bind_europeans(device, method(), {seats, device.upload<EuropeanRow>(rows_), method().samples});
  }
  [[nodiscard]] double steps(u32 /*place*/, const u64* tally) const override {
    return static_cast<double>(paths(tally));
  }

 private:
  [[nodiscard]] Reading reading(u32 /*place*/, const Contract& contract) const override {
    return european_reading(contract, method());
  }
  [[nodiscard]] u64 unit_samples(u32 /*place*/) const override { return EuropeanBook::unit_samples; }
  [[nodiscard]] u64 least_units() const override { return method().replicates(); }

  std::vector<EuropeanRow> rows_;
};

class FlatPathSolver final : public FlatSolver {
 public:
  FlatPathSolver(const Method& method, u32 count, const CaseAt& case_at) : FlatSolver(method) {
    require_memory(static_cast<double>(count * (sizeof(PathRow) + sizeof(PathNotes) + 2 * sizeof(Span))),
                   "pricing " + std::to_string(count) + " rows with these options");
    rows_.resize(count);
    notes_.resize(count);
    for_each_block_in_order(count, [&](u64 begin, u64 end) -> InOrder {
      std::vector<Span> spans;
      for (u64 place = begin; place < end; ++place)
        plan_row(*case_at(static_cast<u32>(place)).contract, method, rows_[place], notes_[place], spans);
      return [this, begin, end, spans = std::move(spans)] {
        for (u64 place = begin; place < end; ++place) {
          rows_[place].first_span += static_cast<u32>(spans_.size());
          kernels_in_use_ |= 1U << kernel(static_cast<u32>(place));
        }
        spans_.insert(spans_.end(), spans.begin(), spans.end());
      };
    });
  }

  [[nodiscard]] u32 kernel(u32 place) const override {
    const PathRow& row = rows_[place];
    return kernel_number(row.model.place(),
                         row.payoff.visit([](const auto& payoff) { return payoff.is_bridged; }));
  }
  [[nodiscard]] u64 units(u32 place) const override {
    return rows_[place].units.count_for(method().all_samples());
  }
  [[nodiscard]] u64 full_units(u32 place) const override {
    return rows_[place].units.full_for(method().all_samples());
  }
  [[nodiscard]] u32 words(u32 place) const override {
    return static_cast<u32>(method().layout().words()) * (rows_[place].check == Grid::price ? 1 : 2);
  }

  void load(Device& device, const Seat* seats, Kernels& kernels) const override {
    const PathBook book{seats,
                        device.upload<PathRow>(rows_),
                        device.upload<Span>(spans_),
                        method().sobol ? upload_sobol_tables(device) : SobolTables{},
                        method().layout(),
                        method().all_samples(),
                        method().twins()};
    add_kernels<BlackScholes>(device, book, kernels);
    add_kernels<Heston>(device, book, kernels);
    add_kernels<Merton>(device, book, kernels);
  }

  [[nodiscard]] double steps(u32 place, const u64* tally) const override {
    const PathRow& row = rows_[place];
    const u32 twins = method().twins();
    return twins *
           steps_taken(row, std::span(spans_).subspan(row.first_span, row.spans), paths(tally) / twins);
  }

 private:
  template <class Model>
  void add_kernels(const Device& device, const PathBook& book, Kernels& kernels) const {
    for (const bool bridged : {false, true}) {
      const u32 number = kernel_number(AnyModel::place_of<Model>, bridged);
      if ((kernels_in_use_ >> number & 1) != 0) kernels[number] = bind_paths<Model>(device, book, bridged);
    }
  }

  [[nodiscard]] Reading reading(u32 place, const Contract& contract) const override {
    return reading_of(contract, method(), rows_[place], notes_[place]);
  }
  [[nodiscard]] u64 unit_samples(u32 place) const override { return rows_[place].units.first_samples; }

  std::vector<PathRow> rows_;
  std::vector<PathNotes> notes_;
  std::vector<Span> spans_;
  u32 kernels_in_use_ = 0;  ///< A bit for each.
};

}  // namespace

std::unique_ptr<Solver> make_european_solver(const Method& method, u32 count, const CaseAt& case_at) {
  return std::make_unique<EuropeanSolver>(method, count, case_at);
}

std::unique_ptr<Solver> make_flat_path_solver(const Method& method, u32 count, const CaseAt& case_at) {
  return std::make_unique<FlatPathSolver>(method, count, case_at);
}

std::optional<double> flat_closed_form(const Contract& contract) {
  return contract.product.visit([&]<class Kind>(const Kind& product) -> std::optional<double> {
    if constexpr (Kind::has_assets) {
      return std::nullopt;
    } else {
      return product.closed_form(contract, market_of(contract));
    }
  });
}

double mean_vol_slope(const VolCurve& curve, double maturity, int point) {
  // The mean variance is quadratic in the move, so a central difference is exact.
  constexpr double move = 0.01;
  const double slope =
      (curve.mean(maturity, {point, move}) - curve.mean(maturity, {point, -move})) / (2 * move);
  return slope / greater(2 * sqrt(curve.mean(maturity)), tiny);
}

}  // namespace furrow::jobs::price
