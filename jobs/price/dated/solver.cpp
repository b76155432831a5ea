#include "price/dated/solver.hpp"

#include "furrow/memory.hpp"
#include "furrow/parallel.hpp"
#include "price/dated/dated_plan.hpp"
#include "price/staging.hpp"

namespace furrow::jobs::price {
namespace {

/// The mean over a row's first samples of the fourth power of its smoothing, to which biases are in
/// proportion.
double mean_smoothing_bias(const DatedRow& row, u64 samples) {
  double sum = 0;
  for (u64 first = 0; first < samples;) {
    const u64 end = lesser(samples, greater(2 * first, u64{1} << row.narrowing.first_bits));
    const double square = row.smoothing(first) * row.smoothing(first);
    sum += square * square * static_cast<double>(end - first);
    first = end;
  }
  return sum / static_cast<double>(samples);
}

void add_error(Measured& figure, double error) {
  if (error != 0) figure.std_error = sqrt(figure.std_error * figure.std_error + error * error);
}

/// How far a table of local vols is from repricing a smooth surface's vanilla.
double repricing_error(const Contract& contract) {
  constexpr double share_of_spot = 3e-6;
  constexpr double share_with_cash = 5e-5;  // For each root of a year.
  if (!contract.product.is<European>()) return 0;
  const bool pays_cash = !contract.setting->assets[0].cash.empty();
  return contract.spot * (share_of_spot + (pays_cash ? share_with_cash * sqrt(contract.maturity) : 0));
}

class DatedSolver final : public Solver {
 public:
  DatedSolver(const Method& method, u32 count, const CaseAt& case_at) : method_(method), plain_(method) {
    constexpr u64 cases_in_a_block = 16;
    plain_.greeks = false;
    require_memory(static_cast<double>(count * (sizeof(DatedRow) + sizeof(PathNotes))),
                   "pricing " + std::to_string(count) + " rows with these options");
    rows_.reserve(count);
    notes_.reserve(count);
    VolPool pool;
    for_each_block_in_order(
        count,
        [&](u64 begin, u64 end) -> InOrder {
          std::vector<DatedPlan> plans;
          for (u64 place = begin; place < end; ++place) {
            const Case own = case_at(static_cast<u32>(place));
            plans.emplace_back(plan_dated(own, method)).row.samples = samples_of(method, own.pass);
          }
          return [this, &pool, plans = std::move(plans)] {
            for (const DatedPlan& plan : plans) add(plan, pool);
          };
        },
        cases_in_a_block);
    vol_pool_ = std::move(pool).finish();
  }

  [[nodiscard]] u32 kernel(u32 place) const override {
    const DatedRow& row = rows_[place];
    return Seat::dated_paths + kernel_number(row.model.place(), row.payoff.visit([](const auto& payoff) {
             return payoff.is_bridged;
           }));
  }
  [[nodiscard]] u64 units(u32 place) const override {
    return rows_[place].units.count_for(rows_[place].samples);
  }
  [[nodiscard]] u64 full_units(u32 place) const override {
    return rows_[place].units.full_for(rows_[place].samples);
  }
  [[nodiscard]] u32 words(u32 place) const override {
    return static_cast<u32>(method_of(place).layout().words()) * (rows_[place].check == Grid::price ? 1 : 2);
  }

  void load(Device& device, const Seat* seats, Kernels& kernels) const override {
    DatedBook book{.seats = seats,
                   .rows = device.upload<DatedRow>(rows_),
                   .spans = device.upload<Span>(spans_),
                   .periods = device.upload<Period>(periods_),
                   .vol_pool = vol_pool_.empty() ? nullptr : device.upload<double>(vol_pool_),
                   .tables = method_.sobol ? upload_sobol_tables(device) : SobolTables{},
                   .twins = method_.twins()};
    for (const bool has_greeks : {false, true}) {
      book.layout = (has_greeks ? method_ : plain_).layout();
      for (u32 left = kernels_in_use_[has_greeks ? 1 : 0]; left != 0; left &= left - 1) {
        const u32 number = lowest_bit(left) - Seat::dated_paths;
        const Kernel own = AnyModel::blank(number / 2).visit([&]<class Model>(const Model& /*model*/) {
          return bind_paths<Model>(device, book, number % 2 != 0);
        });
        Kernel& kernel = kernels[lowest_bit(left)];
        kernel = !kernel ? own : [other = kernel, own](const Launch& launch) {
          other(launch);
          own(launch);
        };
      }
    }
  }

  [[nodiscard]] u64 stage_end(u32 place, const Case& own, const u64* tally, u64 done) const override {
    if (done > 0) {
      const std::optional<Estimate> so_far = estimate(place, own, tally);
      if (so_far && !so_far->misses_target) return done;
    }
    return next_stage_end(method_, rows_[place].units.first_samples, done);
  }

  [[nodiscard]] std::optional<Estimate> estimate(u32 place, const Case& own,
                                                 const u64* tally) const override {
    const Method& method = method_of(place);
    if (!supports_estimate(method, tally)) return std::nullopt;
    const Contract& contract = *own.contract;
    Estimate estimate =
        estimate_of(contract, method, reading_of(contract, method, rows_[place], notes_[place]), tally);
    if (rows_[place].model.is<LocalVol>()) add_error(estimate.price, repricing_error(contract));
    estimate.price = estimate.price.times(fx_fixed_of(contract));
    estimate.misses_target = !meets_target(method, estimate, own.pass);
    return estimate;
  }

  [[nodiscard]] Greeks greeks(u32 place, const Case& own, const u64* tally) const override {
    const DatedRow& row = rows_[place];
    if (!row.has_greeks) return {.assets = {{}}};
    const Contract& contract = *own.contract;
    Reading reading = reading_of(contract, method_, row, notes_[place]);
    const double sure_cash = std::exchange(reading.sure, {}).cash;
    std::vector<Measured> figures = greeks_of(contract, method_, reading, tally);
    const auto figure = [&](int series) -> Measured& {
      return figures[static_cast<std::size_t>(series - delta_series)];
    };
    add_smoothing_bias(place, tally, figures);
    figure(theta_series).value -= sure_cash * slope_of(row.more.discount, By<by_time>{});
    figure(rho_series).value += sure_cash * slope_of(row.more.discount, By<by_rate>{});
    if (bumps_todays_cash(own)) figure(rho_series) = figure(delta_series).times(-1);
    for (Measured& each : figures) each = each.times(fx_fixed_of(contract));
    return one_assets_greeks(figures, own.pass);
  }

  [[nodiscard]] double steps(u32 place, const u64* tally) const override {
    const DatedRow& row = rows_[place];
    const u32 twins = method_.twins();
    return twins * (row.stencil.deviation == 0 ? 1 : Stencil::points) *
           steps_taken(row, std::span(spans_).subspan(row.first_span, row.spans), paths(tally) / twins);
  }

 private:
  [[nodiscard]] const Method& method_of(u32 place) const {
    return rows_[place].has_greeks ? method_ : plain_;
  }

  void add(const DatedPlan& plan, VolPool& pool) {
    DatedRow& row = rows_.emplace_back(plan.row);
    row.first_span = static_cast<u32>(spans_.size());
    for (int table = 0; table < vol_tables; ++table) row.more.tables[table] = pool.add(plan.tables[table]);
    notes_.push_back(plan.notes);
    spans_.insert(spans_.end(), plan.spans.begin(), plan.spans.end());
    periods_.insert(periods_.end(), plan.periods.begin(), plan.periods.end());
    kernels_in_use_[row.has_greeks ? 1 : 0] |= 1U << kernel(static_cast<u32>(rows_.size() - 1));
  }

  /// The factors are the relative biases for a normal density, rounded up.
  void add_smoothing_bias(u32 place, const u64* tally, std::vector<Measured>& figures) const {
    constexpr double of_kernel = 1.0 / 150;
    constexpr double of_kernel_slope = 1.0 / 40;
    constexpr double of_stencil = Stencil::step_share * Stencil::step_share / 3;
    const DatedRow& row = rows_[place];
    if (row.more.has_opening || notes_[place].is_settled || notes_[place].deviation == 0) return;
    const double bias = mean_smoothing_bias(row, paths(tally) / method_.twins()) * greater(1.0, row.rarity);
    for (int series = delta_series; series < all_series; ++series) {
      Measured& figure = figures[static_cast<std::size_t>(series - delta_series)];
      double factor = notes_[place].jump != 0 ? of_kernel : 0;
      if (series == gamma_series)
        factor = row.stencil.deviation != 0 ? of_stencil
                 : notes_[place].jump != 0  ? of_kernel_slope
                                            : of_kernel;
      add_error(figure, factor * bias * figure.value);
    }
  }

  const Method& method_;
  Method plain_;  ///< The same with no Greeks, for scenarios.
  std::vector<DatedRow> rows_;
  std::vector<PathNotes> notes_;
  std::vector<Span> spans_;
  std::vector<Period> periods_;
  std::vector<double> vol_pool_;
  Array<u32, 2> kernels_in_use_{};  ///< A bit for each number, without Greeks and with them.
};

}  // namespace

std::unique_ptr<Solver> make_dated_solver(const Method& method, u32 count, const CaseAt& case_at) {
  return std::make_unique<DatedSolver>(method, count, case_at);
}

}  // namespace furrow::jobs::price
