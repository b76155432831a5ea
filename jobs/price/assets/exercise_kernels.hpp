// The kernels of early exercise on several assets: one for each kind of unit that an ExercisePlan has.
#pragma once

#include "price/assets/holder.hpp"

namespace furrow::jobs::price::multi {

/// A unit takes a batch of fresh paths to its knot, and on under the policy of the later knots. It adds to
/// the normal equations of what waiting gained.
struct FitKernel {
  static constexpr bool by_warp = true;

  AssetBook book;

  FURROW_BATCHED void operator()(Unit unit, SharedTally tally, const RecordSink& /*records*/) const {
    const AssetRow* found = book.row_of(unit);
    if (found == nullptr || unit.index >= found->exercise.fit_units()) return;
    AssetRow row = *found;
    row.first_period += row.exercise.first_fit_period;
    row.first_leg += u64{row.exercise.first_fit_period} * row.assets;
    row.periods = row.exercise.fit_periods;
    const auto knot = static_cast<u32>(unit.index / ExercisePlan::knot_units);
    const u32 last = book.knots[row.exercise.first_knot + knot];
    const Period* periods = book.periods + row.first_period;
    const Grid grid = row.grid(0, Grid::price);

    Sampler sampler(book, row.key + AssetRow::fit_stream, false);
    sampler.start(unit.index);
    SteppedPaths<false> paths(book, row);
    paths.jitter(sampler);
    for (u32 place = 0; place <= last; ++place) paths.advance(periods[place], place, grid, sampler);

    Holder<false> holder(book, row, paths);
    const Batch payoff = holder.look();
    const Batch paying = pick(payoff > 0.0, 1.0, 0.0);
    if (!any(paying > 0.0)) return;
    Basis basis;
    const Batch factor = holder.describe(periods[last], basis);
    const Batch later = holder.hold(last + 1, paying, grid, sampler);
    constexpr double largest_gain = 64;
    const Batch gain = factor * fma(1 / periods[last].discount.value, later, -payoff);
    add_equations(basis, paying, max(min(gain, double{largest_gain}), -largest_gain),
                  tally.from(row.knot_word(book.layout, knot)));
  }

 private:
  FURROW_CALLED static void add_equations(const Basis& basis, const Batch& counted, const Batch& gain,
                                          SharedTally tally) {
    u64 word = 0;
    for (int first = 0; first < ExercisePlan::functions; ++first) {
      const Batch own = counted * basis[first];
      for (int second = first; second <= ExercisePlan::functions; ++second, ++word) {
        const double sum = total(own * (second == ExercisePlan::functions ? gain : basis[second]));
        if (Warp::member() == 0)
          tally.add(word, static_cast<u64>(static_cast<i64>(sum * ExercisePlan::resolution)));
      }
    }
  }
};

/// A unit is one outer path of the dual bound (Andersen and Broadie, 2004). It adds the most that hindsight
/// gains on the policy there, with the policy's own value as its hedge.
struct DualKernel {
  static constexpr bool by_warp = true;

  AssetBook book;

  FURROW_BATCHED void operator()(Unit unit, SharedTally tally, const RecordSink& records) const {
    const AssetRow* found = book.row_of(unit);
    if (found == nullptr || unit.index - found->exercise.fit_units() >= found->exercise.outer_paths) return;
    const AssetRow& row = *found;
    const u64 outer = unit.index - row.exercise.fit_units();
    const Period* periods = book.periods + row.first_period;

    Sampler sampler(book, row.key + AssetRow::outer_stream, false);
    sampler.start(outer);
    SteppedPaths<false> paths(book, row);
    Holder<false> holder(book, row, paths);
    double gap = 0;
    double forgone = 0;  // By the exercises so far.
    for (u32 place = 0; place + 1 < row.periods; ++place) {
      const Period& period = periods[place];
      paths.advance(period, place, row.grid(0, Grid::price), sampler);
      paths.gather();
      const double payoff = period.is_date ? period.discount.value * of_first_path(holder.look()) : 0;
      if (payoff == 0) continue;
      const bool exercises = of_first_path(holder.exercising(period, all_paths(1))) != 0;
      // Waiting may be worth more than this, or less, and nothing else matters much.
      const double threshold = exercises ? payoff : payoff + forgone - gap;
      if (threshold <= 0) continue;
      const double waiting = value_of_waiting(row, paths, outer, place, threshold);
      if (exercises) {
        gap = greater(gap, forgone);
        forgone += waiting - payoff;
      } else {
        gap = greater(gap, forgone + payoff - waiting);
      }
    }
    gap = greater(gap, forgone);

    if (Warp::member() != 0) return;
    if (!(gap < row.bound)) return records.report_fault();
    const SharedTally own = tally.from(row.gap_word(book.layout));
    own.add(ExercisePlan::gap_count, 1);
    row.sum.add(gap, own.from(ExercisePlan::gap_sum));
    row.sum_of_squares.add(gap * gap, own.from(ExercisePlan::gap_squares));
  }

 private:
  /// Noise can only raise the bound, so inner paths are added until the value is clear of the threshold.
  [[nodiscard]] FURROW_BATCHED double value_of_waiting(const AssetRow& row, const SteppedPaths<false>& start,
                                                       u64 outer, u32 place, double threshold) const {
    constexpr double clear_errors = 3;
    const u32 most = row.exercise.most_inner_batches;
    const u64 first_batch = (outer * row.exercise.dates + book.periods[row.first_period + place].date) * most;
    Sampler sampler(book, row.key + AssetRow::inner_stream, false);
    SteppedPaths<false> paths(book, row);
    Holder<false> holder(book, row, paths);
    double sum = 0;
    double squares = 0;
    for (u32 batches = 1;; ++batches) {
      sampler.start(first_batch + batches - 1);
      paths.move_to(start);
      const Batch excess =
          holder.hold(place + 1, all_paths(1), row.grid(0, Grid::price), sampler) - threshold;
      sum += in_all_threads(total(excess));
      squares += in_all_threads(total(excess * excess));
      if (batches == most || sum * sum >= clear_errors * clear_errors * squares)
        return threshold + sum / (batches * batch_paths);
    }
  }
};

/// On paths that the fit has not seen, so its mean is a lower bound.
template <bool Greeks>
struct HoldKernel {
  static constexpr bool by_warp = true;

  AssetBook book;

  FURROW_BATCHED void operator()(Unit unit, SharedTally tally, const RecordSink& records) const {
    const AssetRow* found = book.row_of(unit);
    if (found == nullptr || unit.index < found->exercise.units_before_pricing()) return;
    const AssetRow& row = *found;
    price_unit<Greeks, Sampler>(
        book, row, unit.index - row.exercise.units_before_pricing(), tally, records,
        [&](const Grid& grid, Sampler& sampler, u64 /*batch*/, UnitSums<Greeks>& sums) {
          SteppedPaths<Greeks> paths(book, row);
          Holder<Greeks> holder(book, row, paths);
          const auto money = holder.hold(0, all_paths(1), grid, sampler);
          sums.add_price(value_of(money));
          if constexpr (Greeks) holder.add_greeks(sums, money);
        });
  }
};

}  // namespace furrow::jobs::price::multi
