// A row's inputs as models and products see them: with their derivatives, if Greeks are wanted.
#pragma once

#include "price/engine/number.hpp"

namespace furrow::jobs::price {

struct Inputs {
  double spot;
  double maturity;
  double rate;
  double dividend;
  double vol;
  double discount;
};

/// A function of the spot, with its two derivatives.
template <u32 Slopes>
FURROW_BATCHED auto in_spot(double value, double first, double second) {
  return dual<Slopes>(value,
                      [=](auto by) { return std::is_same_v<decltype(by), By<by_spot>> ? first : second; });
}

/// A flat row's. dated/today.hpp has the others'. `Bridged`: the product watches the price all the time,
/// through Brownian bridges.
template <bool Greeks, bool Bridged>
struct Today {
  static constexpr bool is_dated = false;
  static constexpr bool has_greeks = Greeks;
  static constexpr bool is_bridged = Bridged;
  static constexpr u32 spot_slopes = !Greeks ? 0 : Bridged ? u32{by_spot} : by_spot | by_spot_twice;
  static constexpr u32 vol_slope = Greeks ? u32{by_vol} : 0;
  static constexpr u32 time_slope = Greeks ? u32{by_time} : 0;
  static constexpr u32 rate_slope = Greeks ? u32{by_rate} : 0;
  static constexpr u32 stretch_slope = Greeks && Bridged ? u32{by_stretch} : 0;

  using Years = Number<time_slope, double>;
  /// Depends on a path's growth, which is the logarithm of its price over the spot.
  using Growth = Number<vol_slope | time_slope | rate_slope | stretch_slope>;
  /// Depends on the spot too.
  using Amount = Number<slopes_of<Growth> | spot_slopes>;

  const Inputs& inputs;

  [[nodiscard]] FURROW_BATCHED auto spot() const { return in_spot<spot_slopes>(inputs.spot, inputs.spot, 0); }
  /// The logarithm of the spot over a level that stays where it is.
  [[nodiscard]] FURROW_BATCHED static auto above(double value) { return in_spot<spot_slopes>(value, 1, -1); }
  [[nodiscard]] FURROW_BATCHED Years maturity() const { return input<time_slope>(inputs.maturity, 1.0); }
  [[nodiscard]] FURROW_BATCHED auto rate() const { return input<rate_slope>(inputs.rate, 1.0); }
  [[nodiscard]] FURROW_BATCHED auto carry() const { return rate() - inputs.dividend; }
  [[nodiscard]] FURROW_BATCHED auto vol() const { return input<vol_slope>(inputs.vol, 1.0); }

  [[nodiscard]] FURROW_BATCHED auto discount() const {
    return dual<time_slope | rate_slope>(inputs.discount, [this](auto by) {
      return -inputs.discount * (std::is_same_v<decltype(by), By<by_time>> ? inputs.rate : inputs.maturity);
    });
  }

  /// The logarithm of what 1 grows to by maturity.
  template <class Left>
  [[nodiscard]] FURROW_BATCHED auto interest(const Left& years_left) const {
    return rate() * years_left;
  }
};

}  // namespace furrow::jobs::price
