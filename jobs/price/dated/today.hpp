// A dated row's inputs as models and products see them, which change from period to period.
#pragma once

#include "price/dated/period.hpp"
#include "price/engine/today.hpp"

namespace furrow::jobs::price {

struct DatedInputs {
  Number<by_time | by_rate, double> discount;
  double fx_covariance;  ///< For a model whose vol is its own. Any other's carry holds it.
  Array<Strip, vol_tables> tables;
  bool has_opening;
};

/// `Twice`: numbers carry their second derivative by the spot.
template <bool Greeks, bool Bridged, bool Twice>
struct DatedToday {
  static constexpr bool is_dated = true;
  static constexpr bool has_greeks = Greeks;
  static constexpr bool is_bridged = Bridged;
  static constexpr u32 spot_slopes = !Greeks ? 0 : Twice ? by_spot | by_spot_twice : u32{by_spot};
  static constexpr u32 vol_slope = Greeks ? u32{by_vol} : 0;
  static constexpr u32 time_slope = Greeks ? u32{by_time} : 0;
  static constexpr u32 rate_slope = Greeks ? u32{by_rate} : 0;
  static constexpr u32 stretch_slope = 0;

  using Years = Number<time_slope, double>;
  /// After a cash dividend, or under local vol, it depends on the spot too.
  using Growth = Number<spot_slopes | vol_slope | time_slope | rate_slope>;
  using Amount = Growth;

  const Inputs& inputs;
  const DatedInputs& more;
  const Period* const& period;  ///< The one that the paths are in.
  const double* vol_pool;
  double shift;      ///< The logarithm of the spot that these paths start from, over the row's.
  double smoothing;  ///< The width of a Smoothing, in deviations.

  [[nodiscard]] FURROW_BATCHED auto spot() const {
    const double value = shift == 0 ? inputs.spot : inputs.spot * exp(shift);
    return in_spot<spot_slopes>(value, value, 0);
  }
  [[nodiscard]] FURROW_BATCHED auto above(double value) const {
    return in_spot<spot_slopes>(value + shift, 1, -1);
  }
  [[nodiscard]] FURROW_BATCHED Years maturity() const { return input<time_slope>(inputs.maturity, 1.0); }
  [[nodiscard]] FURROW_BATCHED auto carry() const { return wanted(period->carry); }
  [[nodiscard]] FURROW_BATCHED auto vol() const { return wanted(period->vol); }
  [[nodiscard]] FURROW_BATCHED auto cash() const { return wanted(period->cash); }
  [[nodiscard]] FURROW_BATCHED auto discount() const { return wanted(more.discount); }

  /// For a time in the period.
  template <class Left>
  [[nodiscard]] FURROW_BATCHED auto interest(const Left& years_left) const {
    return fma(wanted(period->rate), years_left - period->later_years, wanted(period->later_interest));
  }

 private:
  template <class Figure>
  FURROW_BATCHED static auto wanted(const Figure& figure) {
    return with_only<slopes_of<Growth>>(figure);
  }
};

}  // namespace furrow::jobs::price
