// How a dated row takes its kinks and jumps where no shift moves all its prices alike. Values stay sharp, and
// derivatives take a kernel of the fourth order for each point mass.
#pragma once

#include "price/engine/blur.hpp"

namespace furrow::jobs::price {

/// 15/32 (3 - 10 u² + 7 u⁴) for |u| < 1, where u is the distance over the width.
class Bell {
 public:
  FURROW_BATCHED Bell(const Batch& distance, const Batch& width)
      : per_width_(inverse(width + tiny)), reach_(distance * per_width_) {}

  [[nodiscard]] FURROW_BATCHED Batch height() const {
    return each(
        [](double u, double per_width) {
          const double square = u * u;
          return quick::either(square < 1, scale * per_width * fma(square, fma(square, 7.0, -10.0), 3.0), 0);
        },
        reach_, per_width_);
  }

  [[nodiscard]] FURROW_BATCHED Batch slope() const {
    return each(
        [](double u, double per_width) {
          return quick::either(u * u < 1, scale * per_width * per_width * u * fma(u * u, 28.0, -20.0), 0);
        },
        reach_, per_width_);
  }

 private:
  static constexpr double scale = 15.0 / 32;

  Batch per_width_;
  Batch reach_;
};

/// To its second derivative by the spot.
template <class Growth>
FURROW_BATCHED void add_bend(Growth& growth, const Batch& bend) {
  growth.slopes[slope_count<slopes_of<Growth>&(by_spot_twice - 1)>] += bend;
}

/// Neither variance may depend on the price's own normals.
struct Smoothing {
  const Batch& variance;      ///< Of what a kink or a jump depends on, or less.
  const Batch& leg_variance;  ///< Of the last leg.
  double share;               ///< Of a deviation, in a width.
  bool has_ties;              ///< Whether two prices of a path may move differently with the spot.

  template <class Above>
  [[nodiscard]] FURROW_BATCHED auto beyond(const Above& above, double side) const {
    const auto sharp = Sharp::beyond(value_of(above), side);
    const Bell bell(value_of(above), width(variance));
    const Batch density = side * bell.height();
    const Batch asset_slope = sharp.asset + density;
    return beyond_of(
        chain(above, sharp.asset, asset_slope, [&] { return fma(side, bell.slope(), asset_slope); }),
        chain(above, sharp.unit, density, [&] { return side * bell.slope(); }));
  }

  template <class Above>
  [[nodiscard]] FURROW_BATCHED auto is_above(const Above& above, const Batch& room) const {
    const Bell bell(value_of(above), min(width(variance), room));
    return chain(above, Sharp::is_above(above, room), bell.height(), [&] { return bell.slope(); });
  }

  template <class Price, class Strike>
  [[nodiscard]] FURROW_BATCHED auto option(const Price& price, const Strike& strike, double sign) const {
    const auto gain = fma(sign, price, -sign * strike);
    auto paid = max(gain, 0.0);
    if constexpr ((slopes_of<decltype(paid)> & by_spot_twice) != 0) {
      // The kink is at a ratio of 1, which stays as it is where both move alike.
      const auto level = max(value_of(strike), tiny);
      const Batch slope =
          slope_of(gain, By<by_spot>{}) - gain.value * inverse(level) * slope_of(strike, By<by_spot>{});
      add_bend(paid, Bell(gain.value, width(variance) * level).height() * slope * slope);
    }
    return paid;
  }

  template <class Price>
  [[nodiscard]] FURROW_BATCHED static Price mean(const Price& price) {
    return price;
  }
  [[nodiscard]] FURROW_BATCHED Smoothing scaled(double /*share*/) const { return *this; }

  /// What the choice between two growths adds to the second derivative of the greater.
  template <class Growth>
  [[nodiscard]] FURROW_BATCHED Batch bend_at_tie(const Growth& a, const Growth& b) const {
    const Batch apart = slope_of(a, By<by_spot>{}) - slope_of(b, By<by_spot>{});
    return Bell(a.value - b.value, width(leg_variance)).height() * apart * apart;
  }

  /// The same for max(price, 0), where `cash` has been taken from the price. A price of 0 has no logarithm to
  /// carry a derivative, so this kernel lies to one side.
  template <class Price>
  [[nodiscard]] FURROW_BATCHED Batch bend_at_floor(const Price& price, double cash) const {
    const Batch per_width = inverse(fma(cash, width(leg_variance), tiny));
    const Batch reach = price.value * per_width;
    const Batch slope = slope_of(price, By<by_spot>{});
    return pick(1.0 > reach, per_width * slope * slope * fma(reach, fma(reach, 30.0, -36.0), 9.0), 0.0);
  }

  /// Prices are not smooth over more than a fraction of themselves, however wide their law.
  [[nodiscard]] FURROW_BATCHED Batch width(const Batch& of) const {
    return share * root(min(of, 0.5) + tiny);
  }
};

/// A row that has an opening takes the Blur, which has less noise and no bias.
template <class Variance>
struct BlurOrSmoothing {
  bool has_opening;
  Blur<Variance> blur;
  Smoothing smoothing;

  template <class Above>
  [[nodiscard]] FURROW_BATCHED auto beyond(const Above& above, double side) const {
    return has_opening ? blur.beyond(above, side) : smoothing.beyond(above, side);
  }
  template <class Price, class Strike>
  [[nodiscard]] FURROW_BATCHED auto option(const Price& price, const Strike& strike, double sign) const {
    return has_opening ? blur.option(price, strike, sign) : smoothing.option(price, strike, sign);
  }
  template <class Price>
  [[nodiscard]] FURROW_BATCHED Price mean(const Price& price) const {
    return has_opening ? blur.mean(price) : price;
  }
  [[nodiscard]] FURROW_BATCHED BlurOrSmoothing scaled(double share) const {
    return {has_opening, blur.scaled(share), smoothing};
  }
};

template <class Growth, class Variance>
FURROW_BATCHED Growth max(const Growth& a, const Growth& b, const BlurOrSmoothing<Variance>& either) {
  Growth larger = max(a, b);
  if (either.smoothing.has_ties) add_bend(larger, either.smoothing.bend_at_tie(a, b));
  return larger;
}

template <class Growth, class Variance>
FURROW_BATCHED Growth min(const Growth& a, const Growth& b, const BlurOrSmoothing<Variance>& either) {
  Growth smaller = min(a, b);
  if (either.smoothing.has_ties) add_bend(smaller, -either.smoothing.bend_at_tie(a, b));
  return smaller;
}

}  // namespace furrow::jobs::price
