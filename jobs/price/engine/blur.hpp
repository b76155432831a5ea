// How a product takes its kinks and jumps. It asks for a mean over a last normal shift of all its prices, and
// walk.hpp decides whether there is one.
#pragma once

#include "price/engine/number.hpp"

namespace furrow::jobs::price {

/// The means of the price over a level, and of 1, where the price ends strictly on one side of that level.
template <class Asset, class Unit>
struct Beyond {
  Asset asset;
  Unit unit;
};

template <class Asset, class Unit>
FURROW_BATCHED Beyond<Asset, Unit> beyond_of(const Asset& asset, const Unit& unit) {
  return {asset, unit};
}

/// No shift.
struct Sharp {
  /// A price whose logarithm is this near a level's is at that level.
  static constexpr double least_move = 1e-17;

  /// `above` is the logarithm of the price over the level, and `side` is 1 for above it or -1.
  template <class Above>
  [[nodiscard]] FURROW_BATCHED static auto beyond(const Above& above, double side) {
    const Mask is_beyond = side * value_of(above) > double{least_move};
    return beyond_of(pick(is_beyond, exp(above), 0.0), pick(is_beyond, 1.0, 0.0));
  }

  /// 1 above the level, where the price's density is smooth within `room` of it.
  template <class Above>
  [[nodiscard]] FURROW_BATCHED static Batch is_above(const Above& above, const Batch& /*room*/) {
    return pick(value_of(above) > double{least_move}, 1.0, 0.0);
  }

  /// The mean payoff of a call or a put. The strike may be negative.
  template <class Price, class Strike>
  [[nodiscard]] FURROW_BATCHED static auto option(const Price& price, const Strike& strike, double sign) {
    return max(fma(sign, price, -sign * strike), 0.0);
  }

  template <class Price>
  [[nodiscard]] FURROW_BATCHED static Price mean(const Price& price) {
    return price;
  }
  /// For a price whose logarithm takes this share of the shift.
  [[nodiscard]] FURROW_BATCHED static Sharp scaled(double /*share*/) { return {}; }
};

/// Of two growths of a path. A shift of both leaves the choice as it is.
template <class Growth, class Blur>
FURROW_BATCHED Growth max(const Growth& a, const Growth& b, const Blur& /*blur*/) {
  return max(a, b);
}
template <class Growth, class Blur>
FURROW_BATCHED Growth min(const Growth& a, const Growth& b, const Blur& /*blur*/) {
  return min(a, b);
}

/// The values of a Beyond after a normal shift, with the unit's first two derivatives by `above`.
struct Blurred {
  Batch asset;
  Batch unit;
  Batch density;
  Batch bend;
};

// NOLINTNEXTLINE(performance-unnecessary-value-param): by value, a GPU passes them in registers.
FURROW_CALLED Blurred blurred(Batch above, Batch variance, double side) {
  // With less, the value is sharp, and the derivatives are vast at a kink and right elsewhere.
  constexpr double least_variance = 1e-28;
  constexpr double peak_density = 0.3989422804014327;

  const Batch width = variance + double{least_variance};
  const Batch deviation = root(width);
  const Batch steepness = side * inverse(deviation);
  const Batch distance = steepness * above;
  const Batch height = exp(max(-0.5 * distance * distance, -700.0));
  const auto chance = [&](const Batch& reach, const auto& whole) {
    const Batch tail = height * each([](double x) { return quick::scaled_normal_tail(::fabs(x)); }, reach);
    return pick(reach > 0.0, whole - tail, tail);
  };
  const Batch density = double{peak_density} * steepness * height;
  Blurred values{chance(fma(side, deviation, distance), exp(fma(0.5, width, above))), chance(distance, 1.0),
                 density, -steepness * distance * density};
  if (const Mask is_sharp = double{least_variance} > variance; any(is_sharp)) {
    const auto sharp = Sharp::beyond(above, side);
    values.asset = pick(is_sharp, sharp.asset, values.asset);
    values.unit = pick(is_sharp, sharp.unit, values.unit);
  }
  return values;
}

/// A shift of mean 0, whose variance does not depend on the spot.
template <class Variance>
struct Blur {
  Variance variance;

  template <class Above>
  [[nodiscard]] FURROW_BATCHED auto beyond(const Above& above, double side) const {
    const auto [asset, unit, density, bend] =
        blurred(value_of(above), widened<Batch>(value_of(variance)), side);
    // Both solve the heat equation, so their derivative by the variance is half their second by `above`.
    const auto with_slopes = [&](const Batch& value, const Batch& first, const Batch& second) {
      return dual<slopes_of<Above> | slopes_of<Variance>>(value, [&](auto by) {
        if constexpr (std::is_same_v<decltype(by), By<by_spot_twice>>) {
          return fma(second, slope_of(above, By<by_spot>{}) * slope_of(above, By<by_spot>{}),
                     first * slope_of(above, by));
        } else {
          return fma(second, 0.5 * slope_of(variance, by), first * slope_of(above, by));
        }
      });
    };
    const Batch asset_slope = asset + density;
    return beyond_of(with_slopes(asset, asset_slope, asset_slope + bend), with_slopes(unit, density, bend));
  }

  template <class Price, class Strike>
  [[nodiscard]] FURROW_BATCHED auto option(const Price& price, const Strike& strike, double sign) const {
    const auto level = max(strike, 1e-30 * value_of(price) + tiny);
    const auto legs = beyond(logarithm(max(price * inverse<true>(level), tiny)), sign);
    return sign * (level * legs.asset - strike * legs.unit);
  }

  template <class Price>
  [[nodiscard]] FURROW_BATCHED auto mean(const Price& price) const {
    return price * exp(0.5 * variance);
  }
  [[nodiscard]] FURROW_BATCHED Blur scaled(double share) const { return {share * share * variance}; }
};

}  // namespace furrow::jobs::price
