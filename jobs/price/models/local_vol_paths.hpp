// Paths under local vol, by Euler's steps in the price's logarithm, which keep its mean exact.
#pragma once

#include "price/dated/period.hpp"
#include "price/market/dupire.hpp"
#include "price/models/local_vol.hpp"

namespace furrow::jobs::price {

/// `Now` is a DatedToday, and each leg is one step.
template <class Now>
class LocalVol::Paths {
  using Growth = typename Now::Growth;

 public:
  using Variance = Growth;
  using Years = typename Now::Years;

  Batch log_weight = all_paths(0);

  FURROW_BATCHED Paths(const LocalVol& /*model*/, const Now& today) : today_(today) {}

  FURROW_BATCHED void enter(const Span& /*span*/, const Years& years, u32 /*steps*/) {
    years_ = years;
    root_years_ = root(years);
  }

  /// Before each move.
  FURROW_BATCHED void locate(const Growth& growth) {
    // As time passes, the local vols stay at their prices.
    vol_ = vol_at(growth - with_only<by_spot | by_rate>(forward_));
    forward_ = fma(today_.carry(), years_, forward_);
  }

  template <class Sampler>
  FURROW_BATCHED auto next(const Tilt& /*tilt*/, Sampler& /*sampler*/) const {
    const Growth deviation = vol_ * root_years_;
    const Growth variance = deviation * deviation;
    Growth mean = fma(-0.5, variance, today_.carry() * years_);
    if (today_.more.fx_covariance != 0) mean = fma(-today_.more.fx_covariance * years_, vol_, mean);
    return move_of(mean, variance, deviation);
  }

  /// What the period's cash dividend adds to the growth: as Outlook::forward has it, and to all paths alike.
  FURROW_BATCHED auto drop() {
    constexpr double least_share_left = 0.05;
    const Forward change =
        logarithm(max(1.0 - today_.cash() * inverse(today_.spot() * exp(forward_)), least_share_left));
    forward_ = forward_ + change;
    return change;
  }

  [[nodiscard]] FURROW_BATCHED static bool has_weights() { return false; }
  [[nodiscard]] FURROW_BATCHED const Years& years() const { return years_; }
  [[nodiscard]] FURROW_BATCHED static double carried() { return 0; }
  template <class Move>
  [[nodiscard]] FURROW_BATCHED auto bridge(const Move& move) const {
    return bridge_of(move.variance, Zero{}, years_);
  }

  template <class Sampler>
  FURROW_BATCHED static bool jump(Growth& /*growth*/, const Tilt& /*tilt*/, Sampler& /*sampler*/) {
    return false;
  }

 private:
  using Forward = Number<slopes_of<Growth>, double>;

  /// Its vols are null where they are all 0.
  [[nodiscard]] FURROW_BATCHED VolRow row_of(VolTable table) const {
    const Period& period = *today_.period;
    const Strip& strip = today_.more.tables[table];
    const u64 row = period.vol_row - strip.first_row;
    return {row < strip.rows ? today_.vol_pool + strip.start + row * VolRow::columns : nullptr,
            period.least_moneyness, period.columns_per_unit};
  }

  [[nodiscard]] FURROW_BATCHED Growth vol_at(const Growth& moneyness) const {
    const VolRow own = row_of(own_vols);
    const auto values = [&](const VolRow& row) {
      return each([row](double x) { return row.vol(x); }, value_of(moneyness));
    };
    if constexpr (!Now::has_greeks) {
      return values(own);
    } else {
      const auto slopes = [&](const VolRow& row) {
        return each([row](double x) { return row.slope(x); }, moneyness.value);
      };
      const auto changes = [&](VolTable table) {
        return row_of(table).vols == nullptr ? all_paths(0) : values(row_of(table));
      };
      Batch vol = values(own);
      Batch skew = slopes(own);
      Batch with_spot = all_paths(0);
      // Quotes stay at their strikes, so the table moves with the spot: along a parabola through three.
      if (const VolRow higher = row_of(higher_spot_vols); higher.vols != nullptr) {
        const VolRow lower = row_of(lower_spot_vols);
        const double factor = today_.shift == 0 ? 1 : exp(today_.shift);
        const double steps = (factor - 1) / table_spot_step;
        const auto along = [](double of_higher, const Batch& high, double of_lower, const Batch& low,
                              const Batch& middle) {
          return fma(of_higher, high - middle, of_lower * (low - middle));
        };
        const Batch high = values(higher);
        const Batch low = values(lower);
        with_spot = factor / table_spot_step * along(steps + 0.5, high, steps - 0.5, low, vol);
        if (steps != 0) {
          const double of_higher = steps * (steps + 1) / 2;
          const double of_lower = steps * (steps - 1) / 2;
          vol += along(of_higher, high, of_lower, low, vol);
          skew += along(of_higher, slopes(higher), of_lower, slopes(lower), skew);
        }
      }
      return dual<slopes_of<Growth>>(vol, [&](auto by) {
        if constexpr (std::is_same_v<decltype(by), By<by_time>>) {
          return skew * slope_of(moneyness, by);
        } else if constexpr (std::is_same_v<decltype(by), By<by_spot>>) {
          return fma(skew, slope_of(moneyness, by), with_spot);
        } else {
          return fma(skew, slope_of(moneyness, by),
                     changes(std::is_same_v<decltype(by), By<by_vol>> ? vol_slopes : rate_slopes));
        }
      });
    }
  }

  Now today_;
  Years years_{};
  Years root_years_{};
  Forward forward_{};  ///< Its growth so far.
  Growth vol_{};
};

}  // namespace furrow::jobs::price
