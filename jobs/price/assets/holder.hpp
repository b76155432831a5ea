// Follows an exercise policy along a batch of paths.
//
// The policy is a polynomial in a few bounded marks of the prices, which says what waiting gains (Longstaff
// and Schwartz, 2001). The holder also hedges, roughly. The hedge's gains have the mean 0, and take much of
// the noise out of the fit, of the dual bound and of the price.
#pragma once

#include "price/assets/stepped_paths.hpp"

namespace furrow::jobs::price::multi {

using Basis = Array<Batch, ExercisePlan::functions>;

template <bool Greeks>
class Holder {
 public:
  using Paths = SteppedPaths<Greeks>;
  using Money = Number<Greeks ? money_slopes : 0>;

  FURROW_BATCHED Holder(const AssetBook& book, const AssetRow& row, Paths& paths)
      : book_(book),
        row_(row),
        periods_(book.periods + row.first_period),
        index_{row.index, row.assets, book.assets + row.first_asset},
        paths_(paths) {}

  /// Takes in where the paths are. Returns what exercise would pay.
  FURROW_BATCHED const Batch& look() {
    level_ = index_.level(paths_.logs());
    amount_ = index_.amount(level_);
    payoff_ = max(row_.sign * (amount_ - row_.strike), 0.0);
    return payoff_;
  }

  /// After a look, at the end of this period. Returns the factor that turns money then into the policy's
  /// units.
  FURROW_BATCHED Batch describe(const Period& period, Basis& basis) const {
    const Batch unit = inverse(fma(period.per_spread, payoff_, 1.0));
    const Batch depth = fma(-2.0, unit, 1.0);

    const typename Paths::Pull pull(index_, paths_.logs(), level_, all_paths(1));
    Batch size = all_paths(tiny);
    Batch yield = all_paths(0);
    Batch variance = all_paths(0);
    for (int asset = 0; asset < static_cast<int>(row_.assets); ++asset) {
      const Batch own = pull.on(asset, value_of(paths_.logs()[asset]));
      size += not_negative(own);
      yield = fma(own, index_.terms[asset].yield_mark, yield);
      variance = fma(not_negative(own), paths_.variance(asset), variance);
    }
    yield = yield * inverse(size);
    variance = squashed(row_.exercise.per_variance * variance);

    Batch first = variance;
    Batch second = yield;
    Batch threat = variance;
    if (index_.is_extreme()) find_rivals(period, first, second, threat);
    const Batch square = depth * depth;
    const Batch first_square = first * first;
    const Batch variance_square = variance * variance;
    int place = 0;
    const auto add = [&](const auto&... functions) { ((basis[place++] = functions), ...); };
    add(all_paths(1), depth, square, square * depth, square * square);
    add(first, first_square, first_square * first, depth * first, square * first, depth * first_square);
    add(second, second * second, first * second, depth * second, yield, depth * yield);
    add(variance, depth * variance, variance_square, variance_square * variance, first * variance);
    add(threat, depth * threat, threat * threat, variance * threat);
    return period.per_spread * unit;
  }

  /// After a look, on a date before maturity. 1 for the paths of `held` that exercise.
  [[nodiscard]] FURROW_BATCHED Batch exercising(const Period& period, const Batch& held) const {
    const Batch paying = pick(payoff_ > 0.0, held, 0.0);
    if (!any(paying > 0.0)) return paying;
    Basis basis;
    static_cast<void>(describe(period, basis));
    const double* coefficients =
        book_.coefficients + row_.exercise.first_coefficient + u64{period.date} * ExercisePlan::functions;
    Batch gain = all_paths(0);
    FURROW_UNROLL
    for (int place = 0; place < ExercisePlan::functions; ++place)
      gain = fma(coefficients[place], basis[place], gain);
    return pick(0.0 > gain, paying, 0.0);
  }

  /// From the start of this period, for the paths that are `held`. Returns what each gets, in today's money,
  /// less its hedge's gains.
  FURROW_BATCHED Money hold(u32 first_period, Batch held, const Grid& grid, Sampler& sampler) {
    auto money = widened<Money>(0.0);
    Batch gains = all_paths(0);
    Array<Batch, most_assets> holdings;
    speed_ = all_paths(0);
    look();
    for (u32 place = first_period; place < row_.periods && any(held > 0.0); ++place) {
      const Period& period = periods_[place];
      hedge(period, held, holdings);
      paths_.advance(period, place, grid, sampler,
                     [&](int asset, const Batch& noise) { gains = fma(holdings[asset], noise, gains); });
      look();
      if (!period.is_date) continue;
      const Batch ending =
          place + 1 == row_.periods ? pick(payoff_ > 0.0, held, 0.0) : exercising(period, held);
      money = fma(ending * payoff_, taken<Greeks>(period.discount), money);
      held = held - ending;
      if constexpr (Greeks) {
        if (!any(ending > 0.0)) continue;
        paths_.keep(ending > 0.0, period);
        speed_ = fma(ending, payoff_speed(period), speed_);
      }
    }
    return money - gains;
  }

  /// After `hold`. At a good policy's boundary a path gets the same either way, so its moving adds nothing.
  FURROW_BATCHED void add_greeks(UnitSums<true>& sums, Money money) const {
    using Pull = typename Paths::Pull;
    paths_.add_greeks(sums, periods_[0], Pull(index_, paths_.logs(), level_, all_paths(0)),
                      Pull(index_, paths_.kept(), index_.level(paths_.kept()), speed_), money);
    add_money_greeks(sums, money);
  }

 private:
  /// From 0 upwards to -1 to 1.
  FURROW_BATCHED static Batch squashed(const Batch& size) { return fma(-2.0, inverse(size + 1.0), 1.0); }

  /// How far the second and the third asset are behind the one that sets the index, and the variance of those
  /// that are near enough to take its place.
  FURROW_BATCHED void find_rivals(const Period& period, Batch& second, Batch& third, Batch& threat) const {
    constexpr double out_of_sight = 1e3;
    Batch first = all_paths(out_of_sight);
    second = third = first;
    threat = all_paths(0);
    const double per_gap = period.per_spread * row_.exercise.index_size;
    for (int asset = 0; asset < static_cast<int>(row_.assets); ++asset) {
      const Batch gap = not_negative(value_of(paths_.logs()[asset]) - level_);
      third = min(third, max(second, gap));
      second = min(second, max(first, gap));
      first = min(first, gap);
      const Batch nearness = inverse(fma(per_gap, gap, 1.0));
      threat += pick(gap > 0.0, nearness * nearness * paths_.variance(asset), 0.0);
    }
    threat = squashed(row_.exercise.per_variance * threat);
    second = squashed(per_gap * second);
    third = squashed(per_gap * third);
  }

  /// How fast what exercise pays changes with the level, in today's money.
  [[nodiscard]] FURROW_BATCHED Batch payoff_speed(const Period& period) const {
    const double speed = row_.sign * period.discount.value;
    return row_.index == Index::sum ? all_paths(speed) : speed * amount_;
  }

  FURROW_BATCHED void hedge(const Period& period, const Batch& held,
                            Array<Batch, most_assets>& holdings) const {
    const Batch share =
        max(min(fma(0.4 * row_.sign * period.per_spread, amount_ - row_.strike, 0.5), 1.0), 0.0);
    const typename Paths::Pull pull(index_, paths_.logs(), level_, held * share * payoff_speed(period));
    for (int asset = 0; asset < static_cast<int>(row_.assets); ++asset)
      holdings[asset] = pull.on(asset, value_of(paths_.logs()[asset]));
  }

  const AssetBook& book_;
  const AssetRow& row_;
  const Period* periods_;
  IndexOf<most_assets> index_;
  Paths& paths_;
  Batch level_{};
  Batch amount_{};
  Batch payoff_{};
  Batch speed_{};
};

}  // namespace furrow::jobs::price::multi
