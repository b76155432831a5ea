// The errors of one solve that come from where its kinks and boundaries fall between the nodes. They change
// sign from level to level, so two levels may agree by chance, and their difference cannot stand for them.
// The form of each term is derived, and its factor is fitted to random contracts, as a typical large error.
#pragma once

#include "price/grid/lattice.hpp"

namespace furrow::jobs::price::grid {

/// What lies between today and some time.
struct Way {
  double variance = 0;
  double drift = 0;
  double drops = 0;

  /// Roughly, that of y at a price, to which the dividends are added back. Its tails are too heavy.
  [[nodiscard]] FURROW_INLINE double density(double price, double side, double spacing) const {
    const double spread = greater(variance, 0.0) + spacing * spacing;
    const double away = side * log_of_moderate(greater(price + drops, tiny)) - drift;
    return exp(-away * away / (3 * spread)) / sqrt(2 * pi * spread);
  }
};

/// A price, and its delta, gamma and theta, in the units of a Figure.
struct Local {
  double price;
  double delta;
  double gamma;
  double theta;
};

class Roughness {
 public:
  /// What the steps' products lose of a payoff, as a share of its cash.
  static constexpr double drift_of_rounding = 1e-12;

  /// A kink whose slope jumps by `cash`, where y has this density.
  FURROW_INLINE void note_mended_kink(double cash, double density, double spacing, double variance) {
    kinks_ += 0.004 * cash * density * spacing * spacing * spacing / sqrt(variance);
  }

  /// The same, with too little variance before it for its place between the nodes to wash out.
  FURROW_INLINE void note_sharp_kink(double cash, double density, double spacing, double variance) {
    sharp_ += 0.1 * cash * density * spacing * lesser(spacing, sqrt(greater(variance, 0.0)));
  }

  /// A date that samples a kink at this spacing, after only this much variance has smoothed it.
  FURROW_INLINE void note_crowded_kink(double cash, double density, double spacing, double variance) {
    const double sharpness = spacing * spacing / (spacing * spacing + variance);
    kinks_ += 0.02 * cash * density * spacing * spacing * sharpness * sharpness;
  }

  FURROW_INLINE void note_wipe_out(const WipeOut& kink, double density, double spacing) {
    kinks_ += (0.005 * ::fabs(kink.rise) + 0.2 * ::fabs(kink.bend)) * density * spacing;
  }

  /// For each leg, the last being today's. A `grain` is the time value one spacing from the leg's boundary,
  /// or 0 if it has none. `share` says how much of it is left after the blend of Steps, or the mending.
  FURROW_INLINE void note_leg(double grain, double share, double spacing) {
    grain_today_ = grain * share;
    grain_ = greater(grain_, grain_today_);
    widest_spacing_ = greater(widest_spacing_, spacing);
  }

  [[nodiscard]] FURROW_INLINE Local errors(const Centre& centre, double cash, double spacing, double variance,
                                           int level) const {
    const double reach = widening(level) * least_reach;
    const double deviation = deviation_of(spacing, level);
    // The ends hold the slope at 0, for as long as paths stay at them.
    const double ends =
        lesser(deviation_of(widest_spacing_, level), 1.0) * exp(-reach * reach / 2) / reach / 4;
    const double rounding = 0x1p-52 * (fewest_nodes << level) * ::fabs(centre.value);

    const double beside = grain_today_ * nearness(centre);

    // No order of convergence holds while neighbouring prices differ by so much.
    const double vastness = greater(widest_spacing_ - Lattice::widest_mended, 0.0);

    const double smooth = kinks_ + ends + of_boundary(centre, cash) + 0.002 * cash * vastness;
    const double uneven = sharp_ + rounding;
    const double delta = smooth / deviation + (uneven + 0.1 * beside) / spacing;
    const double curving =
        2 * smooth / (deviation * deviation) + (4 * uneven + 0.1 * beside) / (spacing * spacing);
    // Within half a spacing of a boundary, the spot may lie on its other side, where gamma is 0.
    const double jump = nearness(centre) > 0.8 ? grain_today_ / (spacing * spacing) : 0;
    return {smooth + uneven + drift_of_rounding * cash, delta, curving + jump, variance / 2 * curving};
  }

  /// A boundary counts as far as paths reach it, and sweeps over more nodes while they come from afar.
  [[nodiscard]] FURROW_INLINE double of_boundary(const Centre& centre, double cash) const {
    const double reached = lesser(1.0, 2 * ::fabs(centre.slope) / lesser(greater(cash, tiny), 1.0));
    const double nodes_away = sqrt(::fabs(centre.time_value) / greater(grain_, tiny));
    return 0.02 * grain_ * reached / (1 + nodes_away / 6);
  }

  /// The error of a slope by a rate, times the rate: to double that moves a boundary by about a deviation.
  [[nodiscard]] FURROW_INLINE double by_rate(const Centre& centre, double spacing, int level) const {
    return 0.1 * grain_today_ * nearness(centre) * deviation_of(spacing, level) / spacing;
  }

 private:
  FURROW_INLINE static double deviation_of(double spacing, int level) {
    return spacing * (fewest_nodes << level) / (2 * widening(level) * least_reach);
  }

  /// 1 / (1 + the square of the spacings from the spot to today's boundary).
  [[nodiscard]] FURROW_INLINE double nearness(const Centre& centre) const {
    return 1 / (1 + ::fabs(centre.time_value) / greater(grain_today_, tiny));
  }

  double kinks_ = 0;
  double sharp_ = 0;
  double grain_ = 0;
  double grain_today_ = 0;
  double widest_spacing_ = 0;
};

}  // namespace furrow::jobs::price::grid
