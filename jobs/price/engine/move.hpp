// What passes between a model, the engine and a product in one leg.
#pragma once

#include "price/engine/span.hpp"
#include "price/engine/today.hpp"

namespace furrow::jobs::price {

/// Given all that the model has drawn, the leg's growth is normal.
template <class Mean, class Variance, class Deviation>
struct Move {
  Mean mean;
  Variance variance;
  Deviation deviation;
};

template <class Mean, class Variance, class Deviation>
FURROW_BATCHED Move<Mean, Variance, Deviation> move_of(const Mean& mean, const Variance& variance,
                                                       const Deviation& deviation) {
  return {mean, variance, deviation};
}

/// The way between a leg's ends. To reach a level it is a Brownian bridge, whose variance is `variance` plus
/// `skew` times the sum of the level's heights above the two ends.
template <class Variance, class Skew, class Years>
struct Bridge {
  Variance variance;
  Skew skew;
  Years years;
};

template <class Variance, class Skew, class Years>
FURROW_BATCHED Bridge<Variance, Skew, Years> bridge_of(const Variance& variance, const Skew& skew,
                                                       const Years& years) {
  return {variance, skew, years};
}

/// Draws a rare payoff's paths more often: a path's chance grows by e^(size × its growth).
struct Tilt {
  bool is_on;
  Batch size;
  Batch own_size;  ///< For the model's own factor.
};

/// Moves the mean of standard normals, and weights their paths to make up for it.
template <class Shift, class Weight>
FURROW_BATCHED void shift_normals(Batch& normals, const Shift& shift, Weight& log_weight) {
  log_weight += shift * fma(-0.5, shift, -normals);
  normals += shift;
}

}  // namespace furrow::jobs::price
