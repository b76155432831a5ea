// One asset's step under each model, given its normal, which is correlated with the other assets'.
#pragma once

#include "price/assets/row.hpp"

namespace furrow::jobs::price::multi {

template <bool Greeks>
struct Step {
  using Years = Number<Greeks ? u32{by_time} : 0, double>;
  /// Its slope by the vol is that by a correlation, in a pass for those.
  using Normal = Number<Greeks ? u32{by_vol} : 0>;
  using Log = Number<Greeks ? all_slopes : 0>;

  const AssetTerms& terms;
  const Leg& leg;
  Years years;
  Years root_years;
  Normal normal;

  // The step sets these.
  Batch noise{};          ///< Near the growth less its mean. Its own mean is exactly 0.
  Batch own_deviation{};  ///< Of the part of the growth that is normal, given all the variances.
  Batch variance_normal{};

  FURROW_BATCHED void lognormal(Log& price) {
    const auto deviation = taken<Greeks>(leg.vol) * root_years;
    price += fma(deviation, normal, -deviation * fma(terms.fx_covariance, root_years, 0.5 * deviation));
    noise = value_of(deviation) * value_of(normal);
    if constexpr (Greeks) own_deviation = all_paths(value_of(deviation));
  }

  /// Euler's step. Returns the vol that it took.
  FURROW_BATCHED Batch local(Log& price, Log& moneyness, const double* tables) {
    const Log vol = local_vol(moneyness, tables);
    const Log deviation = vol * root_years;
    const Log growth = deviation * (normal - fma(0.5, deviation, terms.fx_covariance * root_years));
    price += growth;
    moneyness += growth;
    noise = value_of(deviation) * value_of(normal);
    return value_of(vol);
  }

  /// Andersen's quadratic-exponential step (2008). The variance's normal is rho times the asset's, and the
  /// rest is `variance_normal`.
  FURROW_BATCHED void heston(Log& price, Log& kept_variance) {
    constexpr double switching_ratio = 1.5;
    constexpr u32 slopes = Greeks ? by_vol | by_time : 0;
    using Variance = Number<slopes>;
    const auto [kappa, theta, xi, rho] = terms.heston;
    const Variance variance =
        dual<slopes>(value_of(kept_variance), [&](auto by) { return slope_of(kept_variance, by); });
    const Normal driver = fma(rho, normal, terms.rho_rest * variance_normal);

    // The decay's series, to third order, which spares an exponential.
    const Years fall = kappa * years;
    const Years rise = fma(fall, fma(fall, 1.0 / 6, 0.5), 1.0);
    const Years decay = inverse(fma(fall, rise, 1.0));
    const Years decayed = years * rise * decay;
    const Years inflow = fma(theta * kappa, decayed, tiny);
    const Variance mean = fma(decay, variance, inflow);
    const Variance scatter = fma(xi * xi * decayed, fma(decay, variance, 0.5 * inflow), tiny * tiny);
    const Variance square = mean * mean;

    const Variance width = mean - root(fma(-0.5, scatter, square));
    Variance surprise =
        fma(root(fma(-2.0 * width, width, scatter)), driver, width * fma(driver, driver, -1.0));
    if (const Mask is_near_zero = value_of(scatter) > switching_ratio * value_of(square); any(is_near_zero)) {
      const Variance per_mean = inverse(mean);
      const Variance scale = 0.5 * (scatter + square) * per_mean;
      const Variance size = -logarithm(upper_tail(driver) * scale * per_mean);
      surprise = pick(is_near_zero, scale * max(size, 0.0) - mean, surprise);
    }
    kept_variance = widened<Log>(not_negative(mean + surprise));

    // A little of the surprise is left out, so that the integral's root keeps a bounded slope.
    const Variance integral = years * fma(0.495, surprise, 0.5 * (variance + mean));
    const Variance deviation = root(integral + tiny);
    const Normal own = fma(terms.rho_rest, normal, -rho * variance_normal);
    const Years coupling = rho * terms.per_xi * fma(0.5, fall, 1.0);
    price += fma(deviation, fma(terms.rho_rest, own, -terms.fx_covariance * root_years),
                 fma(coupling, surprise, -0.5 * integral));
    own_deviation = terms.rho_rest * value_of(deviation);
    noise = fma(own_deviation, value_of(own), value_of(coupling) * value_of(surprise));
  }

 private:
  /// The chance of a normal above this.
  [[nodiscard]] FURROW_BATCHED static Normal upper_tail(const Normal& level) {
    constexpr double peak_density = 0.3989422804014327;
    const Batch& reach = value_of(level);
    const Batch height = exp(-0.5 * reach * reach);
    const Batch tail = height * each([](double x) { return quick::scaled_normal_tail(::fabs(x)); }, reach);
    return dual<slopes_of<Normal>>(pick(reach > 0.0, tail, 1.0 - tail),
                                   [&](auto by) { return -peak_density * height * slope_of(level, by); });
  }

  [[nodiscard]] FURROW_BATCHED Log local_vol(const Log& moneyness, const double* tables) const {
    const auto row_of = [&](u64 table) {
      return VolRow{tables + table + leg.first_column, leg.least_moneyness, leg.columns_per_unit};
    };
    const auto read = [&](u64 table) {
      return each([row = row_of(table)](double place) { return row.vol(place); }, value_of(moneyness));
    };
    if constexpr (Greeks) {
      const Batch skew =
          each([row = row_of(terms.table)](double place) { return row.slope(place); }, moneyness.value);
      Log vol;
      vol.value = read(terms.table);
      FURROW_UNROLL
      for (int slope = 0; slope < slope_count<all_slopes>; ++slope) {
        vol.slopes[slope] = skew * moneyness.slopes[slope];
        if (terms.slope_tables[slope] != AssetTerms::no_table)
          vol.slopes[slope] += read(terms.slope_tables[slope]);
      }
      return vol;
    } else {
      return read(terms.table);
    }
  }
};

}  // namespace furrow::jobs::price::multi
