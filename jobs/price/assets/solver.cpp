#include "price/assets/solver.hpp"

#include "furrow/memory.hpp"
#include "furrow/parallel.hpp"
#include "price/assets/figures.hpp"
#include "price/assets/kernels.hpp"
#include "price/assets/policy.hpp"
#include "price/staging.hpp"

namespace furrow::jobs::price {
namespace multi {
namespace {

template <class Place, class T>
void append(std::vector<T>& list, const std::vector<T>& more, Place& first) {
  first = static_cast<Place>(list.size());
  constexpr std::size_t small_list_bytes = 1 << 24;
  if (list.size() + more.size() > greater(list.capacity(), small_list_bytes / sizeof(T))) {
    require_memory(2.0 * static_cast<double>((list.size() + more.size()) * sizeof(T)),
                   "pricing the rows on several assets with these options");
  }
  list.insert(list.end(), more.begin(), more.end());
}

class AssetsSolver final : public Solver {
 public:
  AssetsSolver(const Method& method, u32 count, const CaseAt& case_at) : method_(price_method(method)) {
    constexpr u64 cases_at_once = 16;
    const auto plan_block = [&](u64 begin, u64 end) -> InOrder {
      std::vector<Plan> plans;
      for (u64 place = begin; place < end; ++place)
        plans.push_back(plan_of(case_at(static_cast<u32>(place)), method));
      return [this, plans = std::move(plans)]() mutable {
        for (Plan& plan : plans) add(plan);
      };
    };
    for_each_block_in_order(count, plan_block, cases_at_once);
    table_starts_.clear();
  }

  [[nodiscard]] std::string_view method_name(u32 place) const override {
    return rows_[place].exercise.dates == 0 ? "paths" : "regression";
  }
  [[nodiscard]] u32 kernel(u32 place) const override { return notes_[place].kernel; }
  [[nodiscard]] u64 units(u32 place) const override {
    const AssetRow& row = rows_[place];
    return row.exercise.units_before_pricing() + row.units.count_for(row.samples);
  }
  [[nodiscard]] u64 full_units(u32 place) const override {
    const AssetRow& row = rows_[place];
    return row.exercise.units_before_pricing() + row.units.full_for(row.samples);
  }
  [[nodiscard]] u32 words(u32 place) const override {
    const AssetRow& row = rows_[place];
    return static_cast<u32>(row.knot_word(method_.layout(), row.exercise.knots));
  }

  [[nodiscard]] double unit_cost(u32 place, u64 unit) const override {
    constexpr double per_batch_step = 0.25;
    const AssetRow& row = rows_[place];
    // An outer path of the dual bound takes about a batch to maturity from each date.
    const double batches = unit < row.exercise.fit_units() ? 1
                           : unit < row.exercise.units_before_pricing()
                               ? row.exercise.dates
                               : row.units.first_samples / double{batch_paths};
    return 1 + per_batch_step * batches * notes_[place].steps;
  }

  void load(Device& device, const Seat* seats, Kernels& kernels) const override {
    AssetBook book{.seats = seats,
                   .rows = device.upload<AssetRow>(rows_),
                   .periods = device.upload<Period>(periods_),
                   .legs = device.upload<Leg>(legs_),
                   .assets = device.upload<AssetTerms>(assets_),
                   .matrices = device.upload<double>(matrices_),
                   .vols = device.upload<double>(vols_),
                   .knots = device.upload<u32>(knots_),
                   .tables = method_.sobol ? upload_sobol_tables(device) : SobolTables{},
                   .normals = {device.upload(normal_cubics())},
                   .layout = method_.layout(),
                   .twins = method_.twins()};
    for (const RowNotes& notes : notes_) {
      book.kernel = notes.kernel;
      if (!kernels.contains(book.kernel)) kernels[book.kernel] = bind_assets(device, book);
    }
  }

  [[nodiscard]] bool has_own_stages() const override { return coefficients_ != 0; }

  [[nodiscard]] u64 stage_end(u32 place, const Case& own, const u64* tally, u64 done) const override {
    const AssetRow& row = rows_[place];
    if (done < row.exercise.fit_units()) return done + ExercisePlan::knot_units;
    const u64 before = row.exercise.units_before_pricing();
    if (done < before) return before;
    if (!method_.target_error) return all_units;
    if (done > before && is_done(place, own, tally)) return done;
    return before + next_stage_end(method_, row.units.first_samples, done - before);
  }

  [[nodiscard]] u64 parameters() const override { return coefficients_; }

  [[nodiscard]] StageParameters stage_parameters(u32 place, const u64* tally, u64 end) const override {
    const AssetRow& row = rows_[place];
    const u64 fitted = lesser<u64>((end - 1) / ExercisePlan::knot_units, row.exercise.knots);
    return {row.exercise.first_coefficient,
            policy_of(row, fit_periods_of(row), std::span(knots_).subspan(row.exercise.first_knot, fitted),
                      tally + row.knot_word(method_.layout(), 0))};
  }

  [[nodiscard]] std::optional<Estimate> estimate(u32 place, const Case& own,
                                                 const u64* tally) const override {
    std::optional<Estimate> found = figures(place, own, tally).estimate();
    if (found) found->misses_target = !meets_target(method_, *found, own.pass);
    return found;
  }
  [[nodiscard]] Greeks greeks(u32 place, const Case& own, const u64* tally) const override {
    return figures(place, own, tally).greeks();
  }

  [[nodiscard]] double steps(u32 place, const u64* tally) const override {
    return static_cast<double>(paths(tally)) * notes_[place].steps;
  }

 private:
  void add(Plan& plan) {
    const auto place_table = [&](u64& table) {
      if (table == AssetTerms::no_table) return;
      const auto [entry, is_new] = table_starts_.emplace(plan.tables[table], 0);
      if (is_new) append(vols_, entry->first->vols, entry->second);
      table = entry->second;
    };
    for (AssetTerms& terms : plan.assets) {
      if (plan.tables.empty()) break;
      place_table(terms.table);
      std::ranges::for_each(terms.slope_tables.items, place_table);
    }
    AssetRow& row = plan.row;
    append(periods_, plan.periods, row.first_period);
    append(legs_, plan.legs, row.first_leg);
    append(assets_, plan.assets, row.first_asset);
    append(matrices_, plan.matrices, row.first_factor);
    append(knots_, plan.knots, row.exercise.first_knot);
    row.exercise.first_coefficient = coefficients_;
    coefficients_ += u64{row.exercise.dates} * ExercisePlan::functions;
    rows_.push_back(row);
    notes_.push_back(plan.notes);
  }

  [[nodiscard]] std::span<const Period> fit_periods_of(const AssetRow& row) const {
    return std::span(periods_).subspan(row.first_period + row.exercise.first_fit_period,
                                       row.exercise.fit_periods);
  }
  [[nodiscard]] Figures figures(u32 place, const Case& own, const u64* tally) const {
    return {own, method_, rows_[place], notes_[place], tally};
  }

  /// More paths do not narrow the gap between the bounds, so they stop once their noise is small beside it.
  /// That does not depend on the target, or a tighter one could stop sooner.
  [[nodiscard]] bool is_done(u32 place, const Case& own, const u64* tally) const {
    const Figures found = figures(place, own, tally);
    const std::optional<Estimate> so_far = estimate(place, own, tally);
    if (!so_far) return false;
    const double half_gap = found.gap().value_or(0) / 2;
    return !so_far->misses_target || found.of_paths().value_or(*so_far).price.std_error < half_gap / 4;
  }

  Method method_;
  std::vector<AssetRow> rows_;
  std::vector<RowNotes> notes_;
  std::vector<Period> periods_;
  std::vector<Leg> legs_;
  std::vector<AssetTerms> assets_;
  std::vector<double> matrices_;
  std::vector<double> vols_;
  std::vector<u32> knots_;
  std::map<std::shared_ptr<const LocalVols>, u64> table_starts_;
  u64 coefficients_ = 0;
};

}  // namespace
}  // namespace multi

std::unique_ptr<Solver> make_assets_solver(const Method& method, u32 count, const CaseAt& case_at) {
  return std::make_unique<multi::AssetsSolver>(method, count, case_at);
}

}  // namespace furrow::jobs::price
