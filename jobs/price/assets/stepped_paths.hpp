// Paths of any assets, with curves and cash dividends, under any model but Merton's. They carry their slopes
// along.
#pragma once

#include "price/assets/index.hpp"
#include "price/assets/sampler.hpp"
#include "price/assets/steps.hpp"
#include "price/assets/sums.hpp"

namespace furrow::jobs::price::multi {

/// The first thread's.
FURROW_BATCHED double in_all_threads(double value) {
#ifdef __CUDA_ARCH__
  return __shfl_sync(~0U, value, 0);
#else
  return value;
#endif
}

/// The value of the batch's first path, in every thread.
FURROW_BATCHED double of_first_path(const Batch& values) { return in_all_threads(values.items[0]); }

/// The row's matrices are the root of the correlations, and then its inverse.
template <bool Greeks>
class SteppedPaths {
 public:
  using Draws = Sampler;
  static constexpr u32 capacity = most_assets;
  using Log = typename Step<Greeks>::Log;
  using Logs = Array<Log, capacity>;
  using Pull = typename IndexOf<capacity>::Pull;

  FURROW_BATCHED SteppedPaths(const AssetBook& book, const AssetRow& row)
      : book_(book),
        row_(row),
        assets_(static_cast<int>(row.assets)),
        terms_(book.assets + row.first_asset),
        factor_(book.matrices + row.first_factor) {
    for (int asset = 0; asset < assets_; ++asset) {
      const AssetTerms& own = terms_[asset];
      logs_[asset] = widened<Log>(input < Greeks ? u32{by_spot} : 0 > (own.start, 1.0));
      // The local vols stay where they are as time passes, so an earlier start is further along the forward.
      factors_[asset] = row.dynamics == AssetRow::local_vol
                            ? widened<Log>(input < Greeks ? u32{by_time} : 0 > (0.0, own.first_carry))
                            : widened<Log>(taken<Greeks>(own.vol) * taken<Greeks>(own.vol));
      local_vols_[asset] = all_paths(own.vol.value);
      if constexpr (Greeks) {
        kept_[asset] = logs_[asset];
        scores_[asset] = openings_[asset] = all_paths(0);
      }
    }
  }

  /// see(asset, noise) gets each step's Step::noise.
  template <class See>
  FURROW_BATCHED void advance(const Period& period, u32 number, const Grid& grid, Sampler& sampler,
                              const See& see) {
    const Leg* legs = book_.legs + row_.first_leg + u64{number} * row_.assets;
    const u32 steps = period.years.value == 0 ? 0 : steps_in(period, grid);
    const auto years = taken<Greeks>(period.years) * (1.0 / greater(steps, 1U));
    const auto root_years = root(years + tiny);
    for (u32 done = 0; done < steps; ++done) {
      for (int asset = 0; asset < assets_; ++asset) draws_[asset] = sampler.normals();
      const Batch pairing = Greeks && row_.partner >= 0 ? untangled(row_.partner) : all_paths(0);
      for (int asset = 0; asset < assets_; ++asset) {
        Step<Greeks> step{terms_[asset], legs[asset], years, root_years,
                          input < Greeks ? u32{by_vol} : 0 > (correlated(asset), pairing)};
        take(step, asset, sampler);
        see(asset, step.noise);
        if (Greeks && period.opens) score(step, asset);
      }
    }
    for (int asset = 0; asset < assets_; ++asset) {
      logs_[asset] += taken<Greeks>(legs[asset].carry);
      if (legs[asset].cash.value != 0) pay(logs_[asset], legs[asset]);
    }
  }

  FURROW_BATCHED void advance(const Period& period, u32 number, const Grid& grid, Sampler& sampler) {
    advance(period, number, grid, sampler, [](int /*asset*/, const Batch& /*noise*/) {});
  }

  [[nodiscard]] FURROW_BATCHED const Logs& logs() const { return logs_; }
  [[nodiscard]] FURROW_BATCHED const auto& kept() const { return kept_; }

  /// For each year, as of now.
  [[nodiscard]] FURROW_BATCHED Batch variance(int asset) const {
    return row_.dynamics == AssetRow::local_vol ? local_vols_[asset] * local_vols_[asset]
                                                : value_of(factors_[asset]);
  }

  FURROW_BATCHED void keep(const Mask& which, const Period& /*period*/) {
    for (int asset = 0; asset < assets_; ++asset) kept_[asset] = pick(which, logs_[asset], kept_[asset]);
  }

  template <class Money>
  FURROW_BATCHED void add_greeks(UnitSums<true>& sums, const Period& /*last*/, const Pull& final_pull,
                                 const Pull& kept_pull, Money& money) const {
    for (int asset = 0; asset < assets_; ++asset) {
      const Log change = fma(final_pull.on(asset, logs_[asset].value), logs_[asset],
                             kept_pull.on(asset, kept_[asset].value) * kept_[asset]);
      add_assets_greeks(sums, asset, change, scores_[asset] * inverse(openings_[asset] + tiny), money);
    }
  }

  // These three are for paths with no Greeks.

  /// Spreads the starts about the spots.
  FURROW_BATCHED void jitter(Sampler& sampler) {
    for (int asset = 0; asset < assets_; ++asset) {
      const Batch move = terms_[asset].jitter * sampler.normals();
      logs_[asset] += move;
      if (row_.dynamics == AssetRow::local_vol) factors_[asset] += move;
    }
  }

  /// Puts all paths where the first one is.
  FURROW_BATCHED void gather() {
    for (int asset = 0; asset < assets_; ++asset) {
      logs_[asset] = all_paths(of_first_path(logs_[asset]));
      factors_[asset] = all_paths(of_first_path(factors_[asset]));
      local_vols_[asset] = all_paths(of_first_path(local_vols_[asset]));
    }
  }

  FURROW_BATCHED void move_to(const SteppedPaths& other) {
    for (int asset = 0; asset < assets_; ++asset) {
      logs_[asset] = other.logs_[asset];
      factors_[asset] = other.factors_[asset];
    }
  }

 private:
  FURROW_BATCHED void take(Step<Greeks>& step, int asset, Sampler& sampler) {
    if (row_.dynamics == AssetRow::lognormal) {
      step.lognormal(logs_[asset]);
    } else if (row_.dynamics == AssetRow::local_vol) {
      local_vols_[asset] = step.local(logs_[asset], factors_[asset], book_.vols);
    } else {
      step.variance_normal = sampler.normals();
      step.heston(logs_[asset], factors_[asset]);
    }
  }

  /// A higher spot is a shift of the asset's own normals, shared among the first period's steps.
  FURROW_BATCHED void score(const Step<Greeks>& step, int asset) {
    if (row_.dynamics == AssetRow::local_vol) return;
    Batch own = untangled(asset);
    if (row_.dynamics == AssetRow::heston)
      own = fma(step.terms.rho_rest, own, -step.terms.heston.rho * step.variance_normal);
    scores_[asset] = fma(step.own_deviation, own, scores_[asset]);
    openings_[asset] = fma(step.own_deviation, step.own_deviation, openings_[asset]);
  }

  FURROW_BATCHED static void pay(Log& price, const Leg& leg) {
    constexpr double least_share = 1e-12;
    price = logarithm(max(exp(price) - taken<Greeks>(leg.cash), least_share * leg.cash.value));
  }

  [[nodiscard]] FURROW_BATCHED Batch correlated(int asset) const {
    const double* factors = factor_ + std::ptrdiff_t{asset} * assets_;
    Batch sum = factors[0] * draws_[0];
    for (int other = 1; other <= asset; ++other) sum = fma(factors[other], draws_[other], sum);
    return sum;
  }

  /// The inverse of the correlations times the step's normals.
  [[nodiscard]] FURROW_BATCHED Batch untangled(int asset) const {
    const double* column = factor_ + std::ptrdiff_t{assets_} * assets_ + asset;
    Batch sum = all_paths(0);
    for (int other = asset; other < assets_; ++other)
      sum = fma(column[std::ptrdiff_t{other} * assets_], draws_[other], sum);
    return sum;
  }

  static constexpr int greeks_capacity = Greeks ? capacity : 1;

  const AssetBook& book_;
  const AssetRow& row_;
  int assets_;
  const AssetTerms* terms_;
  const double* factor_;
  Logs logs_;
  Logs factors_;  ///< The variances, or under local vol the moneyness.
  Array<Batch, capacity> draws_;
  Array<Batch, capacity> local_vols_;
  Array<Log, greeks_capacity> kept_;
  Array<Batch, greeks_capacity> scores_;
  Array<Batch, greeks_capacity> openings_;
};

}  // namespace furrow::jobs::price::multi
