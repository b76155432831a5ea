// Paths of a few assets with constant drifts and vols. All their slopes follow from where they are, so none
// is carried along. This file also shows what the walks ask of paths.
#pragma once

#include "price/assets/choices.hpp"
#include "price/assets/index.hpp"
#include "price/assets/sampler.hpp"
#include "price/assets/sums.hpp"

namespace furrow::jobs::price::multi {

/// The row's matrices are `capacity` wide: the root of the covariances, and then their inverse.
template <bool Greeks>
class SteadyPaths {
 public:
  using Draws = PseudoNormals;
  static constexpr u32 capacity = most_steady_assets;
  using Logs = Array<Batch, capacity>;
  using Pull = typename IndexOf<capacity>::Pull;

  FURROW_BATCHED SteadyPaths(const AssetBook& book, const AssetRow& row)
      : assets_(row.assets),
        terms_(book.assets + row.first_asset),
        factor_(book.matrices + row.first_factor) {
    for_all([&](int asset) {
      logs_[asset] = all_paths(terms_[asset].start);
      if constexpr (Greeks) {
        kept_[asset] = logs_[asset];
        first_noises_[asset] = all_paths(0);
      }
    });
  }

  FURROW_BATCHED void advance(const Period& period, u32 /*number*/, const Grid& /*grid*/, Draws& sampler) {
    const double years = period.years.value;
    if (years == 0) return;
    const auto spread = [&](int column, const Batch& normal) {
      const Batch shock = period.root_years * normal;
      // A GPU adds zeros to the assets that the row lacks, which costs less than to ask.
      for_assets<capacity>(on_gpu ? capacity : assets_, [&](int asset) {
        if (asset >= column) logs_[asset] = fma(factor_[asset * width + column], shock, logs_[asset]);
      });
      logs_[column] = fma(terms_[column].drift, years, logs_[column]);
    };
    const auto spread_pair = [&](int column) {
      const Array<Batch, 2> normals = sampler.two_normals();
      spread(column, normals[0]);
      spread(column + 1, normals[1]);
    };
    // With no branch between two pairs, a GPU draws both at once.
    static_assert(capacity == 5);
    if (assets_ >= 4) {
      spread_pair(0);
      spread_pair(2);
    } else if (assets_ >= 2) {
      spread_pair(0);
    }
    for_assets<capacity>(assets_, [&](int column) {
      if (column % 2 == 0 && column + 1 == static_cast<int>(assets_)) spread(column, sampler.normals());
    });
    if constexpr (Greeks) {
      if (!period.opens) return;
      per_first_years_ = 1 / years;
      for_all([&](int asset) { first_noises_[asset] = noise(asset, logs_[asset], years); });
    }
  }

  [[nodiscard]] FURROW_BATCHED const Logs& logs() const { return logs_; }
  /// As they were when each path was last kept.
  [[nodiscard]] FURROW_BATCHED const Logs& kept() const { return kept_; }

  FURROW_BATCHED void keep(const Mask& which, const Period& period) {
    for_all([&](int asset) { kept_[asset] = pick(which, logs_[asset], kept_[asset]); });
    kept_years_ = pick(which, period.end, kept_years_);
  }

  /// For a payoff that has these pulls on the prices at the end of `last`, and on those kept.
  template <class Money>
  FURROW_BATCHED void add_greeks(UnitSums<true>& sums, const Period& last, const Pull& final_pull,
                                 const Pull& kept_pull, Money& money) const {
    Logs final_pulls;
    Logs kept_pulls;
    Logs final_noises;
    Logs kept_noises;
    for_all([&](int asset) {
      final_pulls[asset] = final_pull.on(asset, logs_[asset]);
      kept_pulls[asset] = kept_pull.on(asset, kept_[asset]);
      final_noises[asset] = noise(asset, logs_[asset], last.end);
      kept_noises[asset] = noise(asset, kept_[asset], kept_years_);
    });
    for_assets<capacity>(assets_, [&](int asset) {
      const double vol = terms_[asset].vol.value;
      const Batch pull = final_pulls[asset] + kept_pulls[asset];
      const Batch years = fma(final_pulls[asset], last.end, kept_pulls[asset] * kept_years_);
      const Batch noises =
          fma(final_pulls[asset], final_noises[asset], kept_pulls[asset] * kept_noises[asset]);
      const Batch ageing = fma(0.5 * per_first_years_, first_noises_[asset], terms_[asset].drift);
      add_assets_greeks(sums, asset,
                        {pull, {{pull, fma(1 / vol, noises, -vol * years), pull * ageing, years, -years}}},
                        per_first_years_ * untangled(asset, first_noises_), money);
    });

    // More correlation moves one asset by the part of the other's noise that is its own.
    Logs final_owns;
    Logs kept_owns;
    for_all([&](int asset) {
      final_owns[asset] = untangled(asset, final_noises);
      kept_owns[asset] = untangled(asset, kept_noises);
    });
    const auto moved = [&](int asset, int other) {
      return fma(final_pulls[asset], final_owns[other], kept_pulls[asset] * kept_owns[other]);
    };
    u32 series = GreekSeries::first_correlation(assets_);
    for_assets<capacity>(assets_, [&](int first) {
      for_assets<capacity>(assets_, [&](int second) {
        if (second <= first) return;
        const double vols = terms_[first].vol.value * terms_[second].vol.value;
        sums.add_greek(series++, 0.5 * vols * (moved(first, second) + moved(second, first)));
      });
    });
  }

 private:
  static constexpr int width = capacity;

  /// A row's terms are padded to `capacity` too.
  template <class Work>
  FURROW_BATCHED void for_all(const Work& work) const {
    for_assets<capacity>(on_gpu ? capacity : assets_, work);
  }

  template <class Years>
  [[nodiscard]] FURROW_BATCHED Batch noise(int asset, const Batch& own_log, const Years& years) const {
    return own_log - fma(terms_[asset].drift, years, terms_[asset].start);
  }

  /// The inverse of the covariances times the noises.
  [[nodiscard]] FURROW_BATCHED Batch untangled(int asset, const Logs& noises) const {
    const double* inverse_row = factor_ + (width + asset) * std::ptrdiff_t{width};
    Batch sum = all_paths(0);
    for_assets<capacity>(assets_, [&](int other) { sum = fma(inverse_row[other], noises[other], sum); });
    return sum;
  }

  u32 assets_;
  const AssetTerms* terms_;
  const double* factor_;
  Logs logs_;
  Logs kept_;
  Logs first_noises_;
  Batch kept_years_ = all_paths(0);
  double per_first_years_ = 0;
};

}  // namespace furrow::jobs::price::multi
